"""Where buffers are freed."""
