"""Random chains of vector ops compute the same before and after --canonicalize and --cse."""

import random
from math import prod

import numpy as np
import pytest

from mlopt.diagnostics import Source
from mlopt.interp import execute
from mlopt.rewrite import apply_patterns, canonical_patterns
from mlopt.syntax import parse_source
from mlopt.transforms.cse import eliminate_common_subexpressions
from mlopt.verifier import verify

TENSOR = "tensor<3x3xi32>"


def spell(shape, element="i32"):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>" if shape else element


class Program:
    """Each step adds one op, most often on the newest value, so that the ops that rewrites match end up adjacent."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.count = 0
        self.vectors = []
        self.tensors = [self.opaque((3, 3), TENSOR)]
        self.fresh(self.shape())

    def emit(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def add(self, shape, text):
        self.vectors.append((self.emit(text), tuple(shape)))
        return self.vectors[-1][0]

    def shape(self, rank=None):
        return tuple(self.random.choice([1, 1, 2, 2, 3]) for _ in range(rank or self.random.randint(1, 3)))

    def constant(self, shape, type):
        self.count += 100
        values = (self.count + np.arange(prod(shape))).reshape(shape).tolist()
        return self.emit(f"arith.constant {f'dense<{values}>' if shape else values} : {type}")

    def opaque(self, shape, type):
        return self.emit(
            f"scf.execute_region -> {type} no_inline {{ scf.yield {self.constant(shape, type)} : {type} }}"
        )

    def fresh(self, shape):
        same = [name for name, other in self.vectors if other == tuple(shape)]
        if same and self.random.random() < 0.5:
            return self.random.choice(same)
        name = self.random.choice([self.opaque, self.opaque, self.constant])(shape, spell(shape))
        self.vectors.append((name, tuple(shape)))
        return name

    def pick(self, values):
        return values[-1] if self.random.random() < 0.8 else self.random.choice(values)

    def vector(self):
        return self.pick([entry for entry in self.vectors if entry[1]])

    def index(self, limit):
        return self.emit(f"arith.constant {self.random.randrange(limit)} : index")

    def position(self, shape):
        return [self.random.randrange(size) for size in shape[: self.random.randint(1, len(shape))]]

    def box(self, shape):
        sizes = [self.random.randint(1, size) for size in shape]
        return [self.random.randint(0, whole - size) for whole, size in zip(shape, sizes, strict=True)], sizes

    def mask(self, shape):
        sizes = ", ".join(self.index(size + 2) for size in shape)
        return self.emit(f"vector.create_mask {sizes} : {spell(shape, 'i1')}")

    def convert(self, op, name, shape, result, extra=""):
        self.add(result, f"vector.{op} {name}{extra} : {spell(shape)} to {spell(result)}")

    def step_extract(self):
        name, shape = self.vector()
        position = self.position(shape)
        part = shape[len(position) :]
        self.add(part, f"vector.extract {name}{position} : {spell(part)} from {spell(shape)}")

    def step_insert(self):
        name, shape = self.vector()
        position = self.position(shape)
        part = shape[len(position) :]
        self.add(shape, f"vector.insert {self.fresh(part)}, {name}{position} : {spell(part)} into {spell(shape)}")

    def step_broadcast(self):
        name, shape = self.pick(self.vectors)
        added = self.shape(1) if len(shape) < 3 else ()
        self.convert("broadcast", name, shape, added + tuple(self.shape(1)[0] if n == 1 else n for n in shape))

    def step_transpose(self):
        name, shape = self.vector()
        order = self.random.sample(range(len(shape)), len(shape))
        self.convert("transpose", name, shape, [shape[dim] for dim in order], f", {order}")

    def step_shape_cast(self):
        name, shape = self.vector()
        result = [1] * self.random.randint(1, 3)
        for size in shape:
            result[self.random.randrange(len(result))] *= size
        self.convert("shape_cast", name, shape, result)

    def step_extract_slice(self):
        name, shape = self.vector()
        offsets, sizes = self.box(shape[: self.random.randint(1, len(shape))])
        attrs = f" {{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        self.convert("extract_strided_slice", name, shape, (*sizes, *shape[len(sizes) :]), attrs)

    def step_insert_slice(self):
        name, shape = self.vector()
        offsets, sizes = self.box(shape)
        sizes = sizes[self.random.randrange(len(sizes)) :]
        operands = f"{self.fresh(sizes)}, {name} {{offsets = {offsets}, strides = {[1] * len(sizes)}}}"
        self.add(shape, f"vector.insert_strided_slice {operands} : {spell(sizes)} into {spell(shape)}")

    def step_shuffle(self):
        name, shape = self.vector()
        rows = [self.random.randrange(2 * shape[0]) for _ in range(self.random.randint(1, 3))]
        operands = f"{name}, {self.fresh(shape)} {rows}"
        self.add((len(rows), *shape[1:]), f"vector.shuffle {operands} : {spell(shape)}, {spell(shape)}")

    def step_reduce(self):
        name, shape = self.vector()
        dims = [dim for dim in range(len(shape)) if self.random.random() < 0.4]
        kept = [size for dim, size in enumerate(shape) if dim not in dims]
        op = f"vector.multi_reduction <add>, {name}, {self.fresh(kept)} {dims} : {spell(shape)} to {spell(kept)}"
        self.add(kept, self.random.choice([op, self.masked(op, shape, spell(kept))]))

    def masked(self, op, shape, type):
        return f"vector.mask {self.mask(shape)} {{ {op} }} : {spell(shape, 'i1')} -> {type}"

    def transfer(self, template, shape, type):
        """Fills in a base, a mask of either kind or none, and a permutation map."""
        dims = self.random.choice([[0, 1], [0, 1], [1, 0]])[: len(shape)]
        lanes = [size for _, size in sorted(zip(dims, shape, strict=True))]
        style = self.random.choice(["plain", "plain", "operand", "region"])
        op = template.format(
            base=f"{self.pick(self.tensors)}[{self.index(1)}, {self.index(self.random.choice([1, 3]))}]",
            rest=(f", {self.mask(lanes)}" if style == "operand" else "")
            + f" {{permutation_map = affine_map<(d0, d1) -> ({', '.join(f'd{dim}' for dim in dims)})>}}",
        )
        return self.masked(op, lanes, type) if style == "region" else op

    def tile_shape(self):
        return self.random.choice([(3, 3), (2, 2), (2,)])

    def transfer_read(self):
        shape = self.tile_shape()
        template = f"vector.transfer_read {{base}}, {self.constant((), 'i32')}{{rest}} : {TENSOR}, {spell(shape)}"
        self.add(shape, self.transfer(template, shape, spell(shape)))

    def transfer_write(self):
        shape = self.tile_shape()
        template = f"vector.transfer_write {self.fresh(shape)}, {{base}}{{rest}} : {spell(shape)}, {TENSOR}"
        self.tensors.append(self.emit(self.transfer(template, shape, TENSOR)))

    def text(self, prefix, length=20):
        steps = [getattr(self, name) for name in dir(self) if name.startswith(prefix)]
        for _ in range(length):
            self.random.choice(steps)()
        results = [(name, spell(shape)) for name, shape in self.vectors[::2]] + [(self.tensors[-1], TENSOR)]
        names, types = (", ".join(column) for column in zip(*results, strict=True))
        return "\n".join([f"func.func @main() -> ({types}) {{", *self.lines, f"return {names} : {types}", "}"])


def check(text):
    module = parse_source(Source(text))
    verify(module)
    before = [result.tolist() for result in execute(module)]
    eliminate_common_subexpressions(module)
    assert apply_patterns(module, canonical_patterns), text
    verify(module)
    assert [result.tolist() for result in execute(module)] == before, text


@pytest.mark.parametrize("prefix", ["step_", "transfer_"])
def test_rewrites_keep_results(prefix):
    for seed in range(50):
        check(Program(seed).text(prefix))
