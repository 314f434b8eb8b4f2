"""Analyses that work through interfaces and name no dialect."""
