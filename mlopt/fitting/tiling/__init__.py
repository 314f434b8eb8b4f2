"""Runs chains of ops tile by tile, so that the tensors between them never exist whole.

`cuts` and `routes` say what a tile needs; `chains` and `cover` choose the loops; `trips` and `loops` build them.
"""
