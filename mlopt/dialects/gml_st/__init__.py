"""The dialect of the tiled loop."""
