"""map, reduce, transpose and broadcast, whose results follow from their inits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from mlopt.dialects.linalg.ops.indexing import Maps, payload_type, shape_of
from mlopt.dialects.linalg.ops.named import identity_maps
from mlopt.dialects.linalg.ops.structured import StructuredOp, YieldOp, add_attrs, empty_payload, tensor_types
from mlopt.ir import (
    AffineMap,
    Block,
    DictionaryAttr,
    EnumAttr,
    MemRefType,
    Operation,
    RankedTensorType,
    RankedType,
    Region,
    TensorType,
    Type,
    Value,
)
from mlopt.limits import temporary_cache
from mlopt.ods import Attr, Body, Constraint, I64Array, Op, Operand, Operands, Results, find_op, optional, region
from mlopt.ods.attr_kinds import kind_of
from mlopt.syntax import Argument, OpState, Printer

TensorOrMemRef = Annotated[
    RankedType,
    Constraint(
        "memref of any type values or ranked tensor of any type values",
        lambda type: isinstance(type, MemRefType | RankedTensorType),
    ),
]
_ARRAY = kind_of(I64Array)
Increasing = Annotated[
    Sequence[int],
    _ARRAY._replace(
        summary="i64 dense array attribute should be in increasing order",
        accepts=lambda attr: _ARRAY.accepts(attr) and all(a < b for a, b in pairwise(attr.values)),
    ),
]

_Group = tuple[list[Any], list[Type]] | None
_NO_FASTMATH = ("fastmath", EnumAttr("arith.fastmath", "none"))


def _listed(sizes: Sequence[int]) -> str:
    return ", ".join(map(str, sizes))


def _without(rank: int, dropped: Sequence[int]) -> AffineMap:
    return AffineMap.of_dims(rank, (dim for dim in range(rank) if dim not in dropped))


class PrimitiveOp(StructuredOp):
    """Has one group of operands in its syntax's `ins(...) outs(...)`, which its class divides."""

    outputs: Results[TensorType] = optional()
    body: Body = region(blocks=1)

    @classmethod
    def parse_leading_attrs(cls, state: OpState, *dictionaries: DictionaryAttr | None) -> None:
        add_attrs(state, *dictionaries)

    def print_leading_attrs(self, printer: Printer) -> str:
        return ""

    @classmethod
    def parse_ins_and_outs(cls, state: OpState, ins: _Group, outs: _Group) -> None:
        (input_refs, input_types), (init_refs, init_types) = ins or ([], []), outs or ([], [])
        for refs, types in ((input_refs, input_types), (init_refs, init_types)):
            if len(refs) != len(types):
                raise state.count_error(len(refs), len(types))
        # The verifier counts the operands, so all of them may go into any one group.
        first, *others = cls.definition.operands
        state.operands[first.name], state.types[first.name] = input_refs + init_refs, input_types + init_types
        state.types.update({field.name: () for field in others}, outputs=tensor_types(init_types))

    def print_ins_and_outs(self, printer: Printer) -> str:
        groups = ("ins", self.inputs), ("outs", self.inits)
        return " ".join(f"{word}({printer.values(vs)} : {printer.types_of(vs)})" for word, vs in groups if vs)

    @staticmethod
    def parsed_types(state: OpState) -> Sequence[Type]:
        return state.types[state.op_class.definition.operands[0].name]


class ExplicitPayloadOp(PrimitiveOp):
    """Its payload is written out, or only named if it is one op on the block's arguments."""

    reads_init: ClassVar[bool]
    """Whether the op of the short form takes the init's element, ahead of the inputs'."""

    def argument_names(self, region: Region) -> Sequence[str]:
        return ("in",) * len(self.input_uses) + ("init",) * self.num_inits

    @classmethod
    def _short_operands(cls, block: Block) -> list[Value]:
        return [*block.args[-1:] * cls.reads_init, *block.args[:-1]]

    @property
    def _short_payload(self) -> Operation | None:
        block = self.payload
        op, last = block.first, block.terminator
        if not isinstance(op, Op) or op.next is not last or op.regions or op.segments or last.attrs:
            return None
        is_plain = len(op.results) == 1 and last.operands == list(op.results)
        return op if is_plain and op.operands and op.operands == self._short_operands(block) else None

    @classmethod
    def parse_short_payload(cls, state: OpState, name: str | None, attrs: DictionaryAttr | None) -> None:
        if name is None:
            return
        op_class = find_op(name)
        if op_class is None or op_class.definition.has_segments:
            raise state.error(f"cannot take '{name}' as its payload")
        # The op gets its operands and result once their types are known.
        given = op_class.definition.defaults | dict(attrs.entries if attrs else ())
        state.regions["body"] = [Region(Block(ops=[op_class.create(attrs=given, loc=state.loc)]))]

    def print_short_payload(self, printer: Printer) -> str:
        op = self._short_payload
        if op is None:
            return ""
        return (
            f"{{ {op.name}{printer.entries([entry for entry in sorted(op.attrs.items()) if entry != _NO_FASTMATH])} }}"
        )

    @classmethod
    def parse_payload_arguments(cls, state: OpState, field: str, *arguments: Sequence[Any]) -> None:
        if field in state.regions:
            raise state.error("has both a short and a full payload")
        state.entry_arguments = [Argument(*argument) for argument in arguments]

    def print_payload_arguments(self, printer: Printer, field: str) -> str:
        if self._short_payload:
            return ""
        outer = printer.newline
        printer.newline = inner = outer + "  "
        text = f"{inner}({', '.join(map(printer.argument, self.payload.args))}) {printer.region(self.body, False)}"
        printer.newline = outer
        return text

    @classmethod
    def parse_payload_region(cls, state: OpState, body: Region) -> None:
        state.regions["full body"] = [body]

    def print_payload_region(self, printer: Printer) -> str:
        """The region is printed with its arguments."""
        return ""

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        if "full body" in state.regions:
            state.regions["body"] = state.regions["full body"]
        elif "body" not in state.regions:
            raise state.loc.error("expected '('")
        else:
            block = Block(map(payload_type, cls.parsed_types(state)))
            named = state.regions["body"][0].entry.terminator
            block.insert(op := named.rebuild(cls._short_operands(block), [arg.type for arg in block.args[-1:]]))
            block.insert(YieldOp.create(op.results, loc=state.loc))
            state.regions["body"] = [Region(block)]


_PAYLOAD = "`` (custom<payload_arguments>($body)^ custom<payload_region>)?"


class MapOp(ExplicitPayloadOp, name="linalg.map"):
    """Sets each element of the init to what the payload computes from those of the inputs."""

    ins: Operands[TensorOrMemRef]
    init: Operand[TensorOrMemRef]
    syntax = f"custom<short_payload> custom<ins_and_outs> attr-dict {_PAYLOAD}"
    result_name = "mapped"
    reads_init = False

    @classmethod
    def of(cls, inputs: Sequence[Value], init: Value, payload: Block | None = None) -> Self:
        """Without a `payload` it gets an empty one, with an argument for each input and for the init."""
        body = Region(payload or empty_payload([*inputs, init]))
        return cls(ins=inputs, init=init, outputs=tensor_types([init.type]), body=body)

    @property
    def maps(self) -> Maps:
        return identity_maps(len(shape_of(self.init.type)), len(self.operand_uses))

    def verify(self) -> None:
        args, shape = self.payload.args, self.init.type.shape
        if len(args) != len(self.operand_uses):
            raise self.error(
                "expects number of operands to match the arity of mapper, "
                f"but got: {len(self.operand_uses)} and {len(args)}"
            )
        for value, arg in zip(self.ins, args, strict=False):
            if value.type.element is not arg.type:
                raise self.error(
                    f"expected element type of input '{value.type.element}' to match bbArg type '{arg.type}'"
                )
        for value in self.ins:
            if value.type.shape != shape:
                raise self.error(
                    f"expected shape of input ({_listed(value.type.shape)}) to match shape of output ({_listed(shape)})"
                )


class ReduceOp(ExplicitPayloadOp, name="linalg.reduce"):
    """Combines each input into its init along `dimensions`, by the payload."""

    ins_and_outs: Operands[TensorOrMemRef]
    dimensions: Attr[Increasing]
    syntax = f"""
        custom<short_payload> custom<leading_attrs> custom<ins_and_outs>
        `dimensions` `=` $dimensions ` ` attr-dict {_PAYLOAD}
    """
    result_name = "reduced"
    reads_init = True

    @property
    def num_inits(self) -> int:
        return len(self.operand_uses) // 2

    @property
    def maps(self) -> Maps:
        rank, count = self.ins_and_outs[0].type.rank, self.num_inits
        return identity_maps(rank, count) + (_without(rank, self.dimensions),) * count

    def verify(self) -> None:
        if not self.operand_uses or len(self.operand_uses) % 2:
            raise self.error("expects as many outputs as inputs, and at least one")
        for noun, values in (("input", self.inputs), ("output", self.inits)):
            for index, value in enumerate(values):
                if value.shape != values[0].shape:
                    raise self.error(
                        f"expects all {noun}s to have the same shapes. "
                        f"Shape at {noun}-index {index} is not equal to the shape at {noun}-index 0."
                    )
        self._verify_shape(self.inputs[0].shape, self.inits[0].shape)
        if len(self.payload.args) != len(self.operand_uses):
            raise self.error("mismatching number of operands and block arguments")
        for value, arg in zip(self.ins_and_outs, self.payload.args, strict=True):
            if value.type.element is not arg.type:
                raise self.error(
                    f"{'input' if arg.index < self.num_inits else 'output'} element type '{value.type.element}' "
                    f"does not match corresponding block argument type '{arg.type}'"
                )

    def _verify_shape(self, source: Sequence[int], target: Sequence[int]) -> None:
        if not all(0 <= dim < len(source) for dim in self.dimensions):
            raise self.error(f"dimensions for reduction should be in the range [0, {len(source) - 1}].")
        kept = tuple(size for dim, size in enumerate(source) if dim not in self.dimensions)
        if len(kept) != len(target):
            raise self.error(
                f"number of dimensions after reduction {len(kept)} doesn't match the init rank {len(target)}"
            )
        if kept != target:
            raise self.error(
                f"init dimensions [{_listed(target)}] doesn't match input dimensions after reduction [{_listed(kept)}]"
            )


class RearrangingOp(PrimitiveOp):
    """Moves the elements of `input` unchanged."""

    input: Operand[TensorOrMemRef]
    init: Operand[TensorOrMemRef]

    @classmethod
    def _over(cls, input: Value, init: Value, **attrs: Any) -> Self:
        body = cls._forwarding_body([input.type, init.type])
        return cls(input=input, init=init, outputs=tensor_types([init.type]), body=body, **attrs)

    @staticmethod
    def _forwarding_body(types: Sequence[Type]) -> Region:
        block = Block(map(payload_type, types))
        block.insert(YieldOp.create(block.args[:1]))
        return Region(block)

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.regions["body"] = [body := cls._forwarding_body(cls.parsed_types(state))]
        body.entry.terminator.loc = state.loc


@temporary_cache
def _transposing_maps(order: tuple[int, ...]) -> Maps:
    rank = len(order)
    return AffineMap.of_dims(rank, map(order.index, range(rank))), *identity_maps(rank, 1)


class TransposeOp(RearrangingOp, name="linalg.transpose"):
    """Dimension `i` of the result is dimension `permutation[i]` of the input."""

    permutation: Attr[I64Array]
    syntax = "custom<leading_attrs> custom<ins_and_outs> `permutation` `=` $permutation ` ` attr-dict"
    result_name = "transposed"

    @classmethod
    def of(cls, input: Value, init: Value, permutation: Sequence[int]) -> Self:
        return cls._over(input, init, permutation=permutation)

    @property
    def maps(self) -> Maps:
        return _transposing_maps(tuple(self.permutation))

    def verify(self) -> None:
        order, source, target = self.permutation, self.input.type, self.init.type
        if sorted(order) != list(range(len(order))):
            raise self.error("permutation is not valid")
        if source.rank != target.rank:
            raise self.error(f"input rank {source.rank} does not match init rank {target.rank}")
        if len(order) != source.rank:
            raise self.error(f"size of permutation {len(order)} does not match the argument rank {source.rank}")
        for dim, size in enumerate(target.shape):
            if size != (wanted := source.shape[order[dim]]):
                raise self.error(f"dim(result, {dim}) = {size} doesn't match dim(input, permutation[{dim}]) = {wanted}")


class BroadcastOp(RearrangingOp, name="linalg.broadcast"):
    """Repeats the input along `dimensions`, which are those of the result that it lacks."""

    dimensions: Attr[I64Array]
    syntax = "custom<leading_attrs> custom<ins_and_outs> `dimensions` `=` $dimensions ` ` attr-dict"
    result_name = "broadcasted"

    @classmethod
    def of(cls, input: Value, init: Value, dimensions: Sequence[int]) -> Self:
        return cls._over(input, init, dimensions=dimensions)

    @property
    def kept_dims(self) -> list[int]:
        """For each dimension of the input, that of the result."""
        return [dim for dim in range(self.init.type.rank) if dim not in self.dimensions]

    @property
    def maps(self) -> Maps:
        rank = self.init.type.rank
        return _without(rank, self.dimensions), *identity_maps(rank, 1)

    def verify(self) -> None:
        added, source, target = self.dimensions, self.input.type, self.init.type
        if source.rank + len(added) != target.rank:
            raise self.error(
                "input rank plus added dimensions does not match init rank. "
                f"input rank: {source.rank}, dimensions size: {len(added)}, init rank: {target.rank}"
            )
        for index, dim in enumerate(added):
            if not 0 <= dim < target.rank:
                raise self.error(
                    f"dimension {index} is out of range. expected range: [0, {target.rank - 1}], got: {dim}"
                )
        for index, (size, dim) in enumerate(zip(source.shape, self.kept_dims, strict=False)):
            if size != target.shape[dim]:
                raise self.error(
                    f"input dim {index} should match init dim {dim}. input: {size}, init: {target.shape[dim]}"
                )
