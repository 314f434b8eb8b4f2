"""Where buffers are allocated."""
