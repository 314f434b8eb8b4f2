"""Guesses what a misspelt name was meant to be."""

from collections.abc import Iterable


def closest(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name[:200], list(known), n=1, cutoff=0.7)), None)
