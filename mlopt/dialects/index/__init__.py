"""Arithmetic on machine words of unknown width."""
