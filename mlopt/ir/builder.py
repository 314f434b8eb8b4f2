"""Inserting ops at a point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from mlopt.ir.locations import UNKNOWN_LOCATION, Location
from mlopt.ir.operation import Block, Operation, OpT, Value


class InsertPoint(NamedTuple):
    """In `block`, in front of `anchor`, or at the end if that is None."""

    block: Block
    anchor: Operation | None

    @staticmethod
    def before(op: Operation) -> InsertPoint:
        assert op.block
        return InsertPoint(op.block, op)

    @staticmethod
    def after(op: Operation) -> InsertPoint:
        assert op.block
        return InsertPoint(op.block, op.next)

    @staticmethod
    def start_of(block: Block) -> InsertPoint:
        return InsertPoint(block, block.first)

    @staticmethod
    def end_of(block: Block) -> InsertPoint:
        return InsertPoint(block, None)

    @staticmethod
    def after_definition(value: Value) -> InsertPoint:
        return InsertPoint.after(value.op) if value.op else InsertPoint.start_of(value.block)


class Builder:
    """Adds ops at `point`. An op without a location gets `loc`."""

    def __init__(self, point: InsertPoint | None = None, loc: Location = UNKNOWN_LOCATION) -> None:
        self.point = point or InsertPoint(Block(), None)
        self.loc = loc

    def move_before(self, op: Operation) -> Self:
        """Insert in front of `op` from now on, with its location."""
        self.point, self.loc = InsertPoint.before(op), op.loc
        return self

    @contextmanager
    def at(self, point: InsertPoint) -> Iterator[None]:
        """Insert somewhere else for a while."""
        saved, self.point = self.point, point
        try:
            yield
        finally:
            self.point = saved

    def add(self, op: OpT) -> OpT:
        if op.loc is UNKNOWN_LOCATION:
            for nested in op.walk() if op.regions else (op,):
                if nested.loc is UNKNOWN_LOCATION:
                    nested.loc = self.loc
        self.point.block.insert(op, self.point.anchor)
        return op

    def value(self, op: Operation) -> Value:
        """Add an op that has one result, and return that."""
        (result,) = self.add(op).results
        return result
