"""Any text gives a result or a located error, and what is printed prints the same again."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pytest

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import Builder
from mlopt.ods import UnregisteredOp
from mlopt.syntax import PrintOptions, parse_source, print_op
from mlopt.syntax.read_attributes import parse_attribute
from mlopt.verifier import verify

TOKEN = re.compile(r'"[^"\n]*"|(?:tensor|memref|vector)<[^<>]*>|[%^#@]?[a-zA-Z_][\w.]*|%\d+|\d+|->|\s+|.')
STRAYS = ["0", "1", "-1", "7", "9223372036854775807", "?", "[]", "{}", "()", "unit", "index", "f32", "none", '""', "\\"]
TYPES = ["tensor<*xf32>", "memref<*xf32>", "tensor<f32>", "memref<?xi8>", "vector<f32>", "vector<[2]xi1>", "i1", "none"]
ATTRIBUTES = [
    "array<i64>", "array<i64: -1>", "array<i64: 0, 0>", "array<i64: 9, 1, 0>", "array<i32: 1, 7>", "[]", "[[]]",
    "[[3]]", "[-1]", "[0, 0]", "[true]", "-1", "0", "9", "0 : index", "0 : i32", '"x"', "@x", "affine_map<() -> ()>",
    "affine_map<(i)[s] -> (i + s, 0)>", "[affine_map<(i) -> (i)>]", "dense<0> : tensor<2xi64>",
    "dense<5> : vector<1xi32>",
]  # fmt: skip


def reprint(text, options=None):
    module = parse_source(Source(text), allow_unregistered=True)
    verify(module)
    return print_op(module, options)


def kind_of(token):
    return "type" if re.match(r"\w+<|index$|[if]\d+$", token) else "number" if token.isdigit() else token[0]


def mutate(text, random):
    tokens = TOKEN.findall(text)
    places = [index for index, token in enumerate(tokens) if not token.isspace()]
    at = random.choice(places)
    old = tokens[at]
    alike = [token for token in tokens if kind_of(token) == kind_of(old)]
    alike += {"type": TYPES, "number": STRAYS[:5]}.get(kind_of(old), [])
    match random.randrange(8):
        case 0:
            del tokens[at : at + random.choice([1, 2, 3, 7])]
        case 1:
            tokens.insert(at, tokens[random.choice(places)])
        case 2:
            tokens[at] = random.choice(STRAYS)
        case 3:
            lines = text.splitlines(keepends=True)
            line = lines.pop(random.randrange(len(lines)))
            lines.insert(random.randrange(len(lines) + 1), line * random.randrange(3))
            return "".join(lines)
        case 4 | 5:
            tokens[at] = random.choice(alike)
        case _:
            # Changing every occurrence gets past the parser's check that uses and definitions agree.
            new = random.choice(alike)
            tokens = [new if token == old else token for token in tokens]
    return "".join(tokens)


def check(text):
    """Whether the text is valid."""
    try:
        printed = reprint(text)
    except DiagnosticError as error:
        assert error.diagnostics[0].span, text
        return False
    assert reprint(printed) == printed, text
    return True


@cache
def samples():
    """Each valid function of the lit tests for syntax, in custom and in generic form."""
    found = []
    lit = Path(__file__).parents[1] / "lit"
    for path in sorted(
        [*lit.glob("Dialect/*/*ops.mlir"), *lit.glob("Dialect/*/roundtrip.mlir"), *lit.glob("IR/*.mlir")]
    ):
        for chunk in path.read_text().split("// -----"):
            aliases, *functions = re.split(r"^(?=func\.func)", re.sub(r"//.*\n", "\n", chunk), flags=re.MULTILINE)
            for function in functions:
                with suppress(DiagnosticError):
                    found += [reprint(aliases + function, PrintOptions(generic=True)), aliases + function]
    return found


@pytest.mark.parametrize("seed", range(2))
def test_mutated_input_gives_a_result_or_a_located_error(seed):
    random = Random(seed)
    valid = [check(mutate(random.choice(samples()), random)) for _ in range(400)]
    assert 20 < sum(valid) < 380


def deform(text, random):
    """Breaks one op in a way that text rarely does while it still parses, and prints the generic form."""
    module = parse_source(Source(text), allow_unregistered=True)
    ops = module.walk()[1:]
    op = random.choice([op for op in ops if op.dialect != "func" and op.name != "arith.constant"] or ops)
    blocks = [block for region in op.regions for block in region.blocks]
    type = random.choice([parse_attribute(random.choice(TYPES)).value, *op.operand_types[:1], *op.result_types[:1]])

    def fresh(type):
        source = UnregisteredOp.create(result_types=[type])
        source.name = "test.source"
        return Builder().move_before(op).value(source)

    match random.randrange(8):
        case 0 if op.operands:
            random.choice(op.operand_uses).set(fresh(type))
        case 1 if op.results:
            result = random.choice(op.results)
            result.replace_all_uses_with(fresh(result.type))
            result.type = type
        case 2 if op.attrs:
            del op.attrs[random.choice(list(op.attrs))]
        case 3 | 4 if op.attrs:
            op.attrs[random.choice(list(op.attrs))] = parse_attribute(random.choice(ATTRIBUTES))
        case 5 if blocks:
            random.choice(blocks).add_arg(type)
        case 6 if blocks:
            random.choice(blocks).detach()
        case _:
            op.set_operands(op.operands[:-1] if random.randrange(2) else [*op.operands, fresh(type)])
            if op.segments:
                sizes = list(op.segments)
                sizes[random.randrange(len(sizes))] += len(op.operands) - sum(sizes)
                op.segments = tuple(sizes)
    return print_op(module, PrintOptions(generic=True))


@pytest.mark.parametrize("seed", range(2))
def test_deformed_ops_give_a_result_or_a_located_error(seed):
    random = Random(seed)
    valid = [check(deform(random.choice(samples()), random)) for _ in range(300)]
    assert 10 < sum(valid) < 290
