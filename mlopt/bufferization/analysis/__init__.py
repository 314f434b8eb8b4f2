"""Which operands may use their own buffer, and why the others may not."""
