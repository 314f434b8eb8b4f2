"""Reads `a b=c d=1,2` into a pass's fields."""

from dataclasses import fields
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from mlopt.diagnostics import DiagnosticError
from mlopt.passes.base import Check, Help, Pass
from mlopt.passes.option_text import BOOLEANS, read_integer, split, unwrap, wrap


class Option(NamedTuple):
    """A field of a pass, as the command line sees it."""

    name: str
    field: str
    type: Any
    default: Any
    help: str
    checks: list[Check]

    @property
    def placeholder(self) -> str:
        """How `--help` shows its value."""
        return "" if self.type is bool else f"={_placeholder(self.type)}"

    def read(self, text: str) -> Any:
        """Raises `ValueError` with a description of what would do."""
        value = _convert(self.type, unwrap(text))
        for check in self.checks:
            if not check.accepts(value):
                raise ValueError(check.summary)
        return value


def options_of(pass_class: type[Pass]) -> dict[str, Option]:
    options = {}
    for field in fields(pass_class):
        name = field.name.replace("_", "-")
        type, *notes = get_args(field.type) if get_origin(field.type) is Annotated else (field.type,)
        help = "".join(note.text for note in notes if isinstance(note, Help))
        checks = [note for note in notes if isinstance(note, Check)]
        options[name] = Option(name, field.name, type, field.default, help, checks)
    return options


def configure(flag: str, pass_class: type[Pass], text: str) -> Pass:
    options, values = options_of(pass_class), dict[str, Any]()
    for item in split(text, " \t\n\r\v\f"):
        name, _, written = item.partition("=")
        if name not in options:
            error = DiagnosticError(f"no such option {name} for pass '{flag}'").suggest(name, options)
            raise error.hint(f"its options are: {', '.join(options)}" if options else "it takes no options")
        option = options[name]
        try:
            value = option.read(written)
        except ValueError as wanted:
            raise DiagnosticError(f"option '{name}' of '{flag}' must be {wanted}, not '{written}'") from None
        # A list option that is given again grows.
        values[option.field] = values.get(option.field, ()) + value if isinstance(value, tuple) else value
    return pass_class(**values)


def spell_value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{{{','.join(map(spell_value, value))}}}"
    return str(value).lower() if isinstance(value, bool) else wrap(str(value))


def spell_options(configured: Pass) -> str:
    """The text that `configure` reads back."""
    options = options_of(type(configured))
    values = {name: getattr(configured, option.field) for name, option in options.items()}
    given = sorted((name, value) for name, value in values.items() if options[name].default or value not in ("", None))
    # As in mlir-opt, an empty list leaves only its separator.
    return " ".join("" if value == () else f"{name}={spell_value(value)}" for name, value in given)


def _placeholder(hint: Any) -> str:
    if get_origin(hint) is tuple:
        return f"{_placeholder(get_args(hint)[0])},..."
    if get_origin(hint) is Literal:
        return "|".join(filter(None, get_args(hint)))
    return "N" if hint is int else "TEXT"


def _convert(hint: Any, text: str) -> Any:
    if get_origin(hint) is tuple:
        return tuple(_convert(get_args(hint)[0], unwrap(item)) for item in split(text, ","))
    if get_origin(hint) is Literal and text not in get_args(hint):
        raise ValueError(f"one of {', '.join(filter(None, get_args(hint)))}")
    if hint is bool:
        if text.lower() not in BOOLEANS:
            raise ValueError("true or false")
        return BOOLEANS[text.lower()]
    if hint is int:
        if (number := read_integer(text)) is None:
            raise ValueError("an integer")
        return number
    return text
