"""The border between tensors and buffers, and the builder that other dialects cross it with."""
