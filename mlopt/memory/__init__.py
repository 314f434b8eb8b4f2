"""Placing and freeing buffers, once bufferization has made them."""
