"""What the ops of the vector dialect do. `vector.vscale` is 1, so a scalable vector has its least size."""

from mlopt.dialects.vector.semantics import arithmetic, masks, memory, movement, printing

__all__ = ["arithmetic", "masks", "memory", "movement", "printing"]
