"""Rewrites of structured ops: fusing them, and changing the loops that they run."""
