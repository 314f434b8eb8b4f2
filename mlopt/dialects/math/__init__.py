"""Elementwise functions beyond plain arithmetic."""
