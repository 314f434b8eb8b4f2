"""The dialect conversion driver, on a conversion from i8 to i32."""

import pytest

import mlopt
from mlopt.bufferization.gradual.op_filter import OpFilter
from mlopt.dialects.arith import ops as arith
from mlopt.ir import I32, IntegerType
from mlopt.rewrite.conversion import (
    ConversionTarget,
    TypeConverter,
    apply_full_conversion,
    apply_partial_conversion,
    convert_control_flow,
    convert_functions,
)

PROGRAM = """
func.func @main(%a: i8, %c: i1) -> i8 {
  %sum = arith.addi %a, %a : i8
  %r = scf.if %c -> i8 {
    %product = arith.muli %sum, %a : i8
    scf.yield %product : i8
  } else {
    scf.yield %sum : i8
  }
  return %r : i8
}
"""


def extend(builder, value, type):
    return builder.value(arith.ExtSIOp(source=value, result=type))


def truncate(builder, value, type):
    return builder.value(arith.TruncIOp(source=value, result=type))


def widen_sum(op: arith.AddIOp, rewriter):
    rewriter.replace(op, arith.AddIOp(lhs=rewriter.converted(op.lhs), rhs=rewriter.converted(op.rhs)))
    return True


@pytest.fixture
def converter():
    converter = TypeConverter()
    converter.add_conversion(IntegerType, lambda type: I32 if type.width == 8 else None)
    converter.target_materializations.append(extend)
    converter.source_materializations.append(truncate)
    return converter


@pytest.fixture
def target(converter):
    target = ConversionTarget()
    target.legal("arith.addi", when=converter.is_legal)
    return target


@pytest.fixture
def module():
    return mlopt.parse(PROGRAM)


def arithmetic(module):
    mlopt.verify(module)
    return [f"{op.name[6:]}:{op.results[0].type}" for op in module.walk() if op.dialect == "arith"]


def test_materializations_join_converted_ops_to_the_rest(module, target, converter):
    apply_partial_conversion(module, target, [widen_sum], converter)
    assert arithmetic(module) == ["extsi:i32", "addi:i32", "trunci:i8", "muli:i8"]
    assert mlopt.execute(module, "main", [3, True]) == [18]


def test_structural_conversion_needs_no_materialization_between_converted_ops(module, target, converter):
    patterns = [widen_sum, *convert_functions(target, converter), *convert_control_flow(target, converter, "scf.if")]
    apply_partial_conversion(module, target, patterns, converter)
    assert arithmetic(module) == ["trunci:i8", "addi:i32", "trunci:i8", "muli:i8", "extsi:i32"]
    assert "@main(%arg0: i32, %arg1: i1) -> i32" in mlopt.to_text(module)


def test_a_block_argument_prefers_its_own_materialization(module, target, converter):
    asked = []
    converter.argument_materializations.append(lambda builder, value, type: asked.append(value))
    apply_partial_conversion(module, target, [widen_sum, *convert_functions(target, converter)], converter)
    assert [value.op for value in asked] == [None]


def test_a_partial_conversion_fails_on_an_illegal_op(module, target, converter):
    target.illegal("arith.muli")
    with pytest.raises(mlopt.DiagnosticError, match=r"5:16: .* 'arith\.muli' that was explicitly marked illegal"):
        apply_partial_conversion(module, target, [widen_sum], converter)


def test_a_full_conversion_fails_on_an_unknown_op(module, target, converter):
    target.legal("builtin", "func", "arith")
    with pytest.raises(mlopt.DiagnosticError, match=r"failed to legalize operation 'scf\.if'$"):
        apply_full_conversion(module, target, [widen_sum], converter)


def test_a_missing_materialization_is_an_error(module, target, converter):
    converter.source_materializations.clear()
    with pytest.raises(mlopt.DiagnosticError, match=r"unresolved materialization from \('i32'\) to \('i8'\)"):
        apply_partial_conversion(module, target, [widen_sum], converter)


def test_a_pattern_that_never_helps_is_tried_once(module, target, converter):
    def same_again(op: arith.AddIOp, rewriter):
        rewriter.replace(op, arith.AddIOp(lhs=op.lhs, rhs=op.rhs))
        return True

    with pytest.raises(mlopt.DiagnosticError, match=r"failed to legalize operation 'arith\.addi'"):
        apply_partial_conversion(module, target, [same_again], converter)


def test_a_denial_wins_over_an_allowance(module):
    wanted = OpFilter().allow("arith", "scf.if").deny(lambda op: op.parent and op.parent.name == "scf.if")
    assert [op.name for op in module.walk() if wanted(op)] == ["arith.addi", "scf.if"]
