"""Runs chains of ops tile by tile, so that the tensors between them never exist whole.

`cuts` and `routes` say what a tile needs; `chains` and `cover` choose the loops, once for all `repeats` of a layer;
`trips` and `loops` build them.

- A *cut* is the way to tile one op along one axis. Its *links* give the interval that a tile needs of each operand,
  and a *route* follows such an interval through views to their source.
- A *chain* is the steps that share one loop, and a *trip* is one iteration of it. A *cover* is the chains of a block.
- A *halo* is what two neighbouring tiles both need. With a carried halo, earlier steps run ahead by a *lag*.
"""
