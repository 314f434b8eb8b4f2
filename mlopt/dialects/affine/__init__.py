"""Loops, conditions and accesses that are affine functions of their operands."""
