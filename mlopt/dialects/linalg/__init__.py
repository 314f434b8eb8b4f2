"""Structured operations on tensors and buffers."""
