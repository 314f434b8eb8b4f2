"""The border between tensors and buffers, and what other dialects need in order to cross it."""
