"""The loop nest of a structured op, with the operands that it reads and writes."""

from typing import Any

from mlopt.dialects.linalg.ops import IndexOp, StructuredOp
from mlopt.interp import Buffer, Data, Fault, Machine, Runtime, index_data
from mlopt.interp.indexing import apply_map, checked, grid

Point = list[Any] | None
"""For each loop, one index or an array of lanes. None stands for all points at once."""


class Nest:
    def __init__(self, op: StructuredOp, run: Machine) -> None:
        self.run = run
        self.maps = op.maps
        self.payload = op.payload
        self.operands: list[Data | Buffer] = []
        self.first_init = len(op.operand_uses) - op.num_inits
        self._is_indexed = []
        sizes: dict[int, tuple[int, int]] = {}
        for number, (value, map) in enumerate(zip(op.operands, self.maps, strict=True)):
            is_indexed = self.payload.args[number].type is not value.type
            self._is_indexed.append(is_indexed)
            self.operands.append(operand := run.shaped(value))
            for loop, size in zip(map.dim_positions, operand.shape if is_indexed else (), strict=False):
                if loop is not None and (first := sizes.setdefault(loop, (size, number)))[0] != size:
                    raise Fault(
                        f"sizes of the operands disagree: loop d{loop} has size {first[0]} in operand {first[1]} "
                        f"and {size} in operand {number}"
                    )
        self.sizes = tuple(sizes[loop][0] for loop in range(len(sizes)))
        self._index_ops = [nested for nested in self.payload if isinstance(nested, IndexOp)]
        self._drafts: set[int] = set()

    @property
    def inits(self) -> range:
        return range(self.first_init, len(self.operands))

    def results(self) -> list[Runtime]:
        return [init.read() for init in self.operands[self.first_init :] if isinstance(init, Data)]

    def arguments(self, point: Point) -> list[Runtime]:
        """The payload's arguments. This also binds the results of its `linalg.index` ops."""
        for op in self._index_ops:
            self.run.values[op.result] = index_data((grid(self.sizes) if point is None else point)[op.dim])
        return [
            self.run.element(self.read(arg.index, point), arg.type) if is_indexed and arg.is_used else operand
            for arg, operand, is_indexed in zip(self.payload.args, self.operands, self._is_indexed, strict=True)
        ]

    def read(self, number: int, point: Point) -> Data:
        operand, map = self.operands[number], self.maps[number]
        if point is not None or not map.is_projected_permutation:
            return operand.read(checked(operand, apply_map(map, grid(self.sizes) if point is None else point)))
        if map.is_identity:
            return operand.read()
        loops = map.dim_positions
        order = [loops.index(loop) for loop in range(len(self.sizes)) if loop in loops]
        shape = [size if loop in loops else 1 for loop, size in enumerate(self.sizes)]
        return operand.read().transpose(order).reshape(shape)

    def write(self, number: int, point: Point, data: Data) -> None:
        operand, map = self.operands[number], self.maps[number]
        index: Any = ...
        if point is None and map.is_permutation:
            data = data.broadcast(self.sizes).transpose([loop for loop in map.dim_positions if loop is not None])
            if isinstance(operand, Data):
                self.operands[number] = data
                return
        else:
            index = (*checked(operand, apply_map(map, grid(self.sizes) if point is None else point)), ...)
        if isinstance(operand, Data) and number not in self._drafts:
            self.operands[number] = operand = operand.copy()
            self._drafts.add(number)
        operand.write(index, data)
