"""Functions and calls."""
