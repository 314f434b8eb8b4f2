"""The ops of the sdy dialect that only annotate a program."""

from typing import Annotated

from mlopt.interfaces import Pure, Symbol
from mlopt.ir import OpaqueAttr, TensorType
from mlopt.ods import Attr, AttrKind, Int64, Op, Operand, Result, Spelling, SymbolName, family, same_type_as


def _kept_as_text(mnemonic: str) -> AttrKind:
    """`#mnemonic<...>`, spelt `<...>` in a format."""
    return AttrKind(
        f"{mnemonic} attribute",
        lambda attr: isinstance(attr, OpaqueAttr) and attr.text.startswith(f"{mnemonic}<"),
        lambda body: OpaqueAttr(mnemonic + body),
        lambda attr: attr.text.removeprefix(mnemonic),
        Spelling("DIALECT_BODY", str, str),
    )


Mesh = Annotated[str, _kept_as_text("sdy.mesh")]
Sharding = Annotated[str, _kept_as_text("sdy.sharding")]


class MeshOp(Symbol, name="sdy.mesh"):
    """Names a grid of devices."""

    sym_name: Attr[SymbolName]
    mesh: Attr[Mesh]
    syntax = "$sym_name `=` $mesh attr-dict"


class ShardingOp(Pure):
    """Its result is its input."""

    input: Operand[TensorType]
    sharding: Attr[Sharding]
    result: Result[TensorType] = same_type_as("input")
    syntax = "$input $sharding attr-dict `:` type($result)"


family(ShardingOp, "sdy.sharding_constraint", __doc__="Says how a tensor should be spread.")
family(ShardingOp, "sdy.reshard", __doc__="Spreads a tensor in another way.")


class ShardingGroupOp(Op, name="sdy.sharding_group"):
    """Says that a tensor should be spread like the others of a group."""

    input: Operand[TensorType]
    group_id: Attr[Int64]
    syntax = "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)"
