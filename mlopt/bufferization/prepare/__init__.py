"""Rewrites on tensors that let the in-place analysis do better, or run at all."""
