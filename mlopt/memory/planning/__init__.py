"""When the buffers of a function are live, and packing them into an arena."""
