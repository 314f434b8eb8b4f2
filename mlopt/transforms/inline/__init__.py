"""Replacing calls by the bodies of their callees."""

from mlopt.transforms.inline.driver import InlinePolicy, inline_calls

__all__ = ["InlinePolicy", "inline_calls"]
