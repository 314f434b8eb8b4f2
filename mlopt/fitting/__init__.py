"""Rewrites a tensor program so that it needs less memory: fuse, reorder, tile. `search` is the way in."""
