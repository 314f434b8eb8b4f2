"""The comments of `--mlir-print-value-users`. An op goes by its results, or by a number if it has none."""

from mlopt.ir import Operation, Value
from mlopt.syntax.naming import Names


def argument_comment(arg: Value, names: Names) -> str:
    return f"// {names.values[arg]} is {'used by ' * arg.is_used}{_users(arg, names)}"


def op_comment(op: Operation, names: Names) -> str:
    """With its leading space, or nothing."""
    if not op.results:
        return f" // id: {names.op_ids[op]}" if op.operand_uses else ""
    if not op.is_used:
        return " // unused"
    first, *others = dict.fromkeys(op.users)
    label = "users" if others or max(len(op.results), len(first.results)) > 1 else "user"
    lists = [_users(result, names) for result in op.results]
    return f" // {label}: {', '.join(f'({it})' for it in lists) if lists[1:] else lists[0]}"


def _users(value: Value, names: Names) -> str:
    return ", ".join(_spell(user, names) for user in dict.fromkeys(value.users)) or "unused"


def _spell(op: Operation, names: Names) -> str:
    return ", ".join(names.values[result] for result in op.results) or names.op_ids.get(op, "<<UNKNOWN OPERATION>>")
