"""Writes the reference pages, passes.md, ops.md and versions.md, from the code. Run it with `make docs`."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from inspect import getdoc
from pathlib import Path
from typing import Any

from mlopt.interfaces import Terminator
from mlopt.interfaces.bufferization.model import MODELS
from mlopt.interfaces.folds import FOLDS
from mlopt.interp.machine import SEMANTICS
from mlopt.ods import Op, RuleTable, ops_of
from mlopt.ods.fields import Field
from mlopt.ods.registry import BUILTIN_DIALECTS, allows_unknown_ops
from mlopt.passes.base import PassPipeline
from mlopt.passes.options import Option, options_of, spell_value
from mlopt.passes.table import PASSES, load_pass
from mlopt.rewrite.patterns import CANONICALIZATIONS, load_patterns
from mlopt.syntax.versions import CURRENT, READABLE
from mlopt.syntax.versions.table import DIFFERENCES

NOTICE = "<!-- docs/generate.py writes this page from the code. Change the code, and run `make docs`. -->"

PASSES_INTRODUCTION = """\
A pass is a flag, and its options are one argument: `--plan-memory="alignment=16 arena-argument"`. In a
[pipeline](command-line.md#passes) that is `plan-memory{alignment=16 arena-argument}`. A switch takes `=true` or
`=false`, and alone means true."""

OPS_INTRODUCTION = """\
mlopt parses, verifies and prints each of these ops. They mean what they mean in MLIR 22.

| Column | Meaning |
|---|---|
| Computes | The first line of its docstring. In a convolution, a capital runs over the window of its small letter. |
| Class | Its name in `mlopt.dialects.NAME.ops`, if it has one. `mlopt.op_class` gives the class of any op. |
| Fields | Its names in the [Python API](python-api.md), with results last. `?` marks an optional one, `*` a list. |
| Canonicalize | It has folds or patterns of its own. |
| Bufferize | It has a [bufferization model](in-place-analysis.md#what-an-op-declares). |
| Run | The [interpreter](interpreter.md) has a rule for it, or it is a terminator that its parent handles. |"""

VERSIONS_INTRODUCTION = """\
mlopt reads the text of MLIR 15 to 24 with no flag, in custom and generic form, and writes that of 22. "24" is LLVM's
main branch, as `iree-opt` 3.14.0 has it.

| Flag | In Python | Effect |
|---|---|---|
| `--input-version=N` | `parse(text, input_version=N)` | Where releases read a text differently, follow N, not 22. |
| `--output-version=N` | `to_text(op, output_version=N)` | Write for N, from 19 to 24. |

```console
$ mlopt examples/late-read.mlir --tensor-bufferize --output-version=19 | grep '%0 ='
    %0 = bufferization.to_memref %arg0 : memref<4xf32>
```

- An op with no equivalent in the release that is written is an error at that op.
- **Generic text from 17 to 21 needs `--input-version`** if it has a `memref.atomic_rmw`, or an `affine.parallel` that
  reduces. Their kinds are numbers there, and 22 gives those other meanings: 3 was `maximumf`, and is now `assign`.
  Text from 15 and 16 needs no flag, since only they print such an op and its function without properties.
- Arithmetic with a rounding mode, which 22 lacks, is kept and printed as 24 prints it. Nothing folds it, and `--run`
  refuses it. With `--output-version=22` or lower it is an error.
- `linalg.scaled_contract` and the vector reduction kinds `maximumnumf` and `minimumnumf` of 24 get an error, as does a
  `linalg.fill` from before 22 whose value has another type than the elements.
- `vector<[2x4]xf32>` is read as `vector<[2]x[4]xf32>`, and `opaque<"elided_large_const", ...>` as
  `dense_resource<__elided__>`.
- Dumps and reproducers are always written for 22. The types and ops of other dialects pass through unchanged.
- What is written for 19 to 22 and for 24 was checked against those releases. What is written for 23 was not.
  Below 19 the headings are approximate, which changes nothing that is read."""

_ARITY_MARKS = {"one": "", "optional": "?", "variadic": "*"}


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def passes_page() -> Iterator[str]:
    yield from ("# Passes", NOTICE, PASSES_INTRODUCTION)
    flags = sorted(PASSES)
    yield table(["Pass", "Does"], ([f"[`--{flag}`](#{flag})", _summary(flag)] for flag in flags))
    for flag in flags:
        pass_class = load_pass(flag)
        yield from (f"## {flag}", getdoc(pass_class) or "")
        if issubclass(pass_class, PassPipeline):
            yield "It stands for several passes, which `--dump-pass-pipeline` lists."
        elif pass_class.anchor:
            yield f"It runs on `{pass_class.anchor}`."
        if options := options_of(pass_class).values():
            yield table(["Option", "Default", "Meaning"], map(_option_row, options))


def _summary(flag: str) -> str:
    return (getdoc(load_pass(flag)) or "").partition("\n")[0]


def _option_row(option: Option) -> list[str]:
    default = "" if option.default in ("", (), None) else f"`{spell_value(option.default)}`"
    meaning = "; ".join([option.help, *(f"must be {check.summary}" for check in option.checks)])
    return [f"`{option.name}{option.placeholder}`", default, meaning]


def ops_page() -> Iterator[str]:
    yield from ("# Ops", NOTICE, OPS_INTRODUCTION)
    load_patterns(BUILTIN_DIALECTS)
    dialects = {name: sorted(ops_of(name), key=lambda op: op.name) for name in BUILTIN_DIALECTS}
    yield ", ".join(f"[{name}](#{name}) ({len(ops)})" for name, ops in dialects.items())
    for name, ops in dialects.items():
        yield f"## {name}"
        if allows_unknown_ops(name):
            yield "Its other ops pass through in generic form, with no flag."
        yield table(["Op", "Computes", "Class", "Fields", "Canonicalize", "Bufferize", "Run"], map(_op_row, ops))


def _op_row(op_class: type[Op]) -> list[str]:
    definition = op_class.definition
    inputs = _fields([*definition.operands, *definition.attrs, *definition.regions, *definition.successors])
    results = f" -> {_fields(definition.results)}" if definition.results else ""
    facets = (
        _has_rule(FOLDS, op_class) or _has_rule(CANONICALIZATIONS, op_class),
        _has_rule(MODELS, op_class),
        _has_rule(SEMANTICS, op_class) or issubclass(op_class, Terminator),
    )
    is_named = hasattr(import_module(f"mlopt.dialects.{op_class.name.partition('.')[0]}.ops"), op_class.__name__)
    names = (cell and f"`{cell}`" for cell in (op_class.__name__ * is_named, f"{inputs}{results}".strip()))
    summary = (op_class.__doc__ or "").partition("\n")[0]
    return [f"`{op_class.name}`", summary, *names, *("yes" * has for has in facets)]


def _fields(fields: Iterable[Field]) -> str:
    return ", ".join(field.name + _ARITY_MARKS[field.arity] for field in fields)


def _has_rule(rules: RuleTable[Any], op_class: type[Op]) -> bool:
    return bool(rules.all(object.__new__(op_class)))  # A table looks only at the class of the op.


def versions_page() -> Iterator[str]:
    yield from ("# Versions", NOTICE, VERSIONS_INTRODUCTION)
    for release in READABLE[1:]:
        rows = [row for row in DIFFERENCES if row.release == release and row.summary]
        yield f"## From {release} on" if release > CURRENT else f"## Before {release}"
        cells = [(", ".join(f"`{name}`" for name in row.ops) or "Any", row.summary) for row in rows]
        yield table(["Ops", "How they differ from 22"], sorted(cells))


def pages() -> dict[Path, str]:
    parts = {"passes.md": passes_page(), "ops.md": ops_page(), "versions.md": versions_page()}
    return {Path(__file__).with_name(name): "\n\n".join(page) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
