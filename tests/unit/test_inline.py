"""The inliner as a function, and the chains of calls that it takes from the top."""

import mlopt
from benchmarks.shapes import program
from mlopt.interfaces import CallLike, FunctionLike, symbol_name
from mlopt.transforms.inline import InlinePolicy, inline_calls


def names(module):
    return [symbol_name(function) for function in module.find_all(FunctionLike)]


def printed_by(module):
    printed = []
    mlopt.execute(module, output=printed.append)
    return "".join(printed)


def test_a_long_chain_moves_each_body_a_bounded_number_of_times():
    module, simplified = mlopt.parse("".join(program("calls", 200))), []
    before, size = printed_by(module), len(module.walk())
    assert inline_calls(module, InlinePolicy(simplify=lambda function: simplified.append(len(function.walk())))) == 200
    assert (names(module), printed_by(module)) == (["work", "main"], before)
    assert sum(simplified) < 5 * size


def test_a_refused_link_of_a_long_chain_still_gets_its_own_calls():
    module = mlopt.parse("".join(program("calls", 30)))
    inline_calls(module, InlinePolicy(accepts=lambda call, callee: symbol_name(callee) not in ("work", "work5")))
    assert names(module) == ["work", "work5", "main"]
    assert [call.callee_name for call in module.find_all(CallLike)] == ["work5", "work"]


def test_a_policy_may_keep_functions_that_had_no_use():
    text = "func.func private @leaf() { return } func.func private @entry() { call @leaf() : () -> () return }"
    module = mlopt.parse(text)
    inline_calls(module, InlinePolicy(erases_unused=False))
    assert names(module) == ["entry"]
