"""Shardy: how JAX says that tensors are spread over devices. On one device it changes nothing."""
