"""Acting on the analysis: copies first, then buffers in place of tensors."""
