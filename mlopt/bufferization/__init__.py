"""From tensors to buffers: the in-place analysis, and the driver that acts on it."""
