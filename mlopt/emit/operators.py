"""C for each op on numbers. No row has undefined behaviour, even where MLIR's op has, or gives poison.

In a row, `$a`, `$b` and `$c` are the operands. `$sa` and `$ua` read an integer as signed and as unsigned. `$T` is the
operands' C type, `$U` an unsigned type at least as wide, `$W` the width, and `$f` the suffix of libm's functions.
Any other `$name` is one of the `HELPERS`, for the same type or, as in `$bits_f32`, for the one that it names.
An op with several results has a row for each.
"""

_ORDERS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}

INTEGER: dict[str, str | tuple[str, ...]] = {
    "addi": "$ua + $ub",
    "subi": "$ua - $ub",
    "muli": "$ua * $ub",
    "andi": "a & b",
    "ori": "a | b",
    "xori": "a ^ b",
    "shli": "$ua << $ub % $W",
    "shrui": "$ua >> $ub % $W",
    "shrsi": "$sa < 0 ? ~(~$sa >> $ub % $W) : $sa >> $ub % $W",
    "divui": "b ? $ua / $ub : 0",
    "remui": "b ? $ua % $ub : 0",
    "ceildivui": "b ? $ua / $ub + ($ua % $ub != 0) : 0",
    "divsi": "b == 0 ? 0 : $sb == -1 ? 0 - $ua : ($U)($sa / $sb)",
    "remsi": "b == 0 || $sb == -1 ? 0 : $sa % $sb",
    "floordivsi": "($U)$divsi(a, b) - ($remsi(a, b) != 0 && ($sa < 0) != ($sb < 0))",
    "ceildivsi": "($U)$divsi(a, b) + ($remsi(a, b) != 0 && ($sa < 0) == ($sb < 0))",
    "maxsi": "$sa > $sb ? a : b",
    "minsi": "$sa < $sb ? a : b",
    "maxui": "$ua > $ub ? a : b",
    "minui": "$ua < $ub ? a : b",
    "absi": "$sa < 0 ? 0 - $ua : $ua",
    "ctpop": "$ones($ua)",
    "cttz": "a ? $ones(~$ua & ($ua - 1)) : $W",
    "ctlz": "$W - $length($ua)",
    "ipowi": "$sb >= 0 ? $power($ua, $ub) : $sa == 1 || $sa == -1 ? $power($ua, $ub & 1) : 0",
    "addui_extended": ("$ua + $ub", "$ult($addi(a, b), a)"),
    "mului_extended": ("$ua * $ub", "$high($ua, $ub)"),
    "mulsi_extended": ("$ua * $ub", "$high($ua, $ub) - ($sa < 0 ? $ub : 0) - ($sb < 0 ? $ua : 0)"),
    "eq": "a == b",
    "ne": "a != b",
    **{f"{sign}{name}": f"${sign}a {order} ${sign}b" for name, order in _ORDERS.items() for sign in "su"},
}
"""Each becomes a function of `a` and `b`, whose result is wrapped. So no compiler warns of a constant operand."""

_LIBM = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2 round"
_LIBM += " sin sinh sqrt tan tanh trunc"

FLOAT: dict[str, str | tuple[str, ...]] = {
    "addf": "$a + $b",
    "subf": "$a - $b",
    "mulf": "$a * $b",
    "divf": "$a / $b",
    "negf": "-$a",
    "remf": "fmod$f($a, $b)",
    "maximumf": "$maximum($a, $b)",
    "minimumf": "$minimum($a, $b)",
    "maxnumf": "$maxnum($a, $b)",
    "minnumf": "$minnum($a, $b)",
    **{name: f"{name}$f($a)" for name in _LIBM.split()},
    "absf": "fabs$f($a)",
    "atan2": "atan2$f($a, $b)",
    "clampf": "$minimum($maximum($a, $b), $c)",
    "copysign": "copysign$f($a, $b)",
    "fma": "fma$f($a, $b, $c)",
    "fpowi": "($T)$powi_f64($a, $b)",
    "powf": "pow$f($a, $b)",
    "roundeven": "rint$f($a)",
    "rsqrt": "1 / sqrt$f($a)",
    "sincos": ("sin$f($a)", "cos$f($a)"),
    "isnan": "$a != $a",
    "isinf": "fabs$f($a) == INFINITY",
    "isfinite": "fabs$f($a) < INFINITY",
    "isnormal": "fabs$f($a) >= $least_normal && fabs$f($a) < INFINITY",
    "false": "0",
    "true": "1",
    "oeq": "$a == $b",
    "une": "$a != $b",
    "one": "$a < $b || $a > $b",
    "ueq": "!($a < $b || $a > $b)",
    "ord": "$a == $a && $b == $b",
    "uno": "$a != $a || $b != $b",
    **{f"o{name}": f"$a {order} $b" for name, order in _ORDERS.items()},
    "ult": "!($a >= $b)",
    "ule": "!($a > $b)",
    "ugt": "!($a <= $b)",
    "uge": "!($a < $b)",
    "create": "$make_complex($a, $b)",
}
"""Each is written in place. A narrow float is widened before, and rounded after."""

COMPLEX: dict[str, str | tuple[str, ...]] = {
    "re": "$a.re",
    "im": "$a.im",
    "abs": "hypot$f($a.re, $a.im)",
    "angle": "atan2$f($a.im, $a.re)",
    "eq": "$a.re == $b.re && $a.im == $b.im",
    "neq": "$a.re != $b.re || $a.im != $b.im",
    "neg": "$make(-$a.re, -$a.im)",
    "conj": "$make($a.re, -$a.im)",
    "add": "$make($a.re + $b.re, $a.im + $b.im)",
    "sub": "$make($a.re - $b.re, $a.im - $b.im)",
    "mul": "$cmul($a, $b)",
    "powi": "$narrow($cpow_cf64($widen($a), $make_cf64($b, 0)))",
    **{name: f"$narrow($c{name}_cf64($widen($a), $widen($b)))" for name in ("div", "pow", "atan2")},
    **{
        name: f"$narrow($c{name}_cf64($widen($a)))"
        for name in ("cos", "exp", "expm1", "log", "log1p", "rsqrt", "sign", "sin", "sqrt", "tan", "tanh")
    },
}
"""What takes more than a few roundings is computed in double precision."""
