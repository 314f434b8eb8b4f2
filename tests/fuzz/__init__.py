"""Random programs, run through pipelines under the check of `--verify-semantics`. See docs/testing.md."""

import gc


def collect_seldom():
    """IR is full of cycles, and by default the collector would walk it again every 700 objects."""
    gc.set_threshold(200_000)
