"""What a program spends on buffers and copies, and why."""
