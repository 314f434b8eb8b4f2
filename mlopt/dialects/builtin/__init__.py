"""Modules and unrealized casts."""
