"""From IR to the text that mlir-opt 22 prints."""

from collections.abc import Callable, Container
from functools import cache
from typing import Any

from mlopt.interfaces import SingleBlock
from mlopt.ir import I32, Block, DenseArrayAttr, Operation, Region
from mlopt.ir.strings import quote
from mlopt.ods import Op, UnregisteredOp
from mlopt.syntax.format_printer import printer_for
from mlopt.syntax.part_printer import PartPrinter
from mlopt.syntax.pieces import Piece
from mlopt.syntax.print_options import PrintOptions
from mlopt.syntax.resources import spell_sections


def print_op(op: Operation, options: PrintOptions | None = None, scope: Operation | None = None) -> str:
    """The text of a verified op, with values named as within `scope`. An invalid op needs the generic form."""
    return "".join(map(str, print_pieces(op, options, scope)))


def print_pieces(op: Operation, options: PrintOptions | None = None, scope: Operation | None = None) -> list[Piece]:
    """Like `print_op`, but blobs are not spelt out."""
    options = options or PrintOptions()
    printer = Printer(scope or op, options)
    text, placeholders = printer.operation(op), printer.speller.placeholders
    if options.local_scope:
        return placeholders.resolve(text)
    if printer.speller.renumber():
        text = printer.operation(op)
    before, after = printer.speller.definitions(printer.op_locations)
    sections = spell_sections(op, printer.speller.resources, options.max_resource_length, placeholders.spell)
    return placeholders.resolve(f"{before}{text}\n{after}{sections}")


class Printer(PartPrinter):
    """Each method returns text. `print_<rule>` hooks call them in the order that the text reads."""

    def region(
        self, region: Region, header: bool = True, terminator: bool | None = None, show_empty: bool = False
    ) -> str:
        """`{ ... }`. Without `header` the entry block's arguments are left to the op's own syntax.

        By default the terminator is left out if the parser would put the same one back.
        """
        if self.options.skip_regions:
            return "{...}"
        if terminator is None:
            terminator = not _has_implicit_terminator(region)
        outer = self.newline
        self.newline = inner = outer + "  "
        parts = ["{"]
        for index, block in enumerate(region.blocks):
            if index:
                parts += (outer, self._label(block), self._predecessors(block))
            elif header and (block.args or (show_empty and not block.first)):
                parts += (outer, self._label(block))
            if self.options.value_users:
                from mlopt.syntax.users import argument_comment

                parts += [inner + argument_comment(arg, self._names) for arg in block.args]
            for op in block:
                if terminator or op.next:
                    parts += (inner, self.operation(op))
        self.newline = outer
        return "".join([*parts, outer, "}"])

    def _label(self, block: Block) -> str:
        args = f"({', '.join(map(self.argument, block.args))})" if block.args else ""
        return f"{self.block(block)}{args}:"

    def _predecessors(self, block: Block) -> str:
        sources = sorted(map(self.block, block.predecessors), key=lambda name: (len(name), name))
        if not sources:
            return "  // no predecessors"
        return f"  // pred: {sources[0]}" if len(sources) == 1 else f"  // {len(sources)} preds: {', '.join(sources)}"

    def operation(self, op: Operation, ends_line: bool = True) -> str:
        trailer = self._location(op) if self.options.debuginfo else ""
        if self.options.value_users and ends_line:
            from mlopt.syntax.users import op_comment

            trailer += op_comment(op, self._names)
        outer = self._default_dialect
        if op.regions:
            self._default_dialect = op.default_dialect if isinstance(op, Op) else ""
        if self.options.generic or not (form := _custom_form(type(op), outer)):
            text = self._generic(op)
        else:
            text = form[0] + form[1](op, self)
        self._default_dialect = outer
        if not op.results:
            return text + trailer
        names = self._names
        return f"{names.definitions.get(op) or names.values[op.results[0]]} = {text}{trailer}"

    def _location(self, op: Operation) -> str:
        known = len(self.speller)
        text = self.show(op.loc.attr)
        newest = reversed(self.speller)
        self.op_locations.update(next(newest) for _ in range(len(self.speller) - known))
        if self.options.pretty_debuginfo:
            return f" {self.speller.unaliased(op.loc.attr)}"
        return f" {text}" if self.options.local_scope else f" loc({text})"

    def _generic(self, op: Operation) -> str:
        # mlir-opt numbers aliases in this order: regions, types, then all attributes by name.
        regions = ", ".join([self.region(region, terminator=True, show_empty=True) for region in op.regions])
        signature = self.signature(op.operand_types, op.result_types)
        attrs = dict(op.attrs)
        inherent: Container[str] = ()
        if isinstance(op, Op) and not isinstance(op, UnregisteredOp):
            inherent = op.definition.inherent_keys | {"operandSegmentSizes"}
        if op.segments is not None:
            attrs["operandSegmentSizes"] = DenseArrayAttr(I32, op.segments)
        entries = sorted(attrs.items())
        self.entries(entries)
        properties = self.entries([entry for entry in entries if entry[0] in inherent]).lstrip()
        if isinstance(op, UnregisteredOp) and op.properties:
            properties = self.show(op.properties)
        return "".join([
            f"{quote(op.name)}({self.values(op.operands)})",
            f"[{', '.join(map(self.block, op.successors))}]" if op.successors else "",
            f" <{properties}>" if properties else "",
            f" ({regions})" if regions else "",
            self.entries([entry for entry in entries if entry[0] not in inherent]),
            f" : {signature}",
        ])  # fmt: skip


@cache
def _custom_form(op_class: type[Operation], default_dialect: str) -> tuple[str, Callable[[Any, Printer], str]] | None:
    """The op's name as it is written, and the printer of the rest."""
    if not issubclass(op_class, Op) or op_class.syntax is None:
        return None
    dialect, _, rest = op_class.name.partition(".")
    return rest if dialect == default_dialect and "." not in rest else op_class.name, printer_for(op_class)


def _has_implicit_terminator(region: Region) -> bool:
    op = region.parent
    if not isinstance(op, SingleBlock) or not op.implicit_terminator or not region.blocks:
        return False
    last = region.entry.terminator
    return not last.operand_uses and not last.attrs
