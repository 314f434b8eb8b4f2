"""Undefined behaviour, deferred or immediate."""
