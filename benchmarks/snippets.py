"""The types and ops that the shapes are written with."""

SIZE, TILE = 64, 4
WHOLE, PART = f"tensor<{SIZE}xi32>", f"tensor<{TILE}xi32>"
SIGNATURE = f"(%v0: {WHOLE}, %k: i32) -> {WHOLE}"


def at(position: int) -> str:
    return f"%at{position % SIZE}"


def add(new: str, left: str, right: str, out: str, type: str = WHOLE, traits: str = "#pointwise") -> str:
    return f"""\
  {new} = linalg.generic {traits} ins({left}, {right} : {type}, {type}) outs({out} : {type}) {{
  ^bb0(%left: i32, %right: i32, %out: i32):
    %sum = arith.addi %left, %right : i32
    linalg.yield %sum : i32
  }} -> {type}
"""


def bump(new: str, old: str, source: str, target: str, read: str = "") -> str:
    """new = old, but with new[target] = read[source] + k. `read` is `old` by default."""
    return f"""\
  {new}.read = tensor.extract {read or old}[{source}] : {WHOLE}
  {new}.sum = arith.addi {new}.read, %k : i32
  {new} = tensor.insert {new}.sum into {old}[{target}] : {WHOLE}
"""
