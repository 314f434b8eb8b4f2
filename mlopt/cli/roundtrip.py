"""`--verify-roundtrip`."""

from mlopt.cli.extensions import Extension
from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import Operation
from mlopt.syntax import PrintOptions, parse_source, print_op

_EXACT = PrintOptions(generic=True, debuginfo=True)


class RoundTrip(Extension):
    def before_passes(self, module: Operation) -> None:
        reference = print_op(module, _EXACT)
        for form, text in ("custom", print_op(module, PrintOptions(debuginfo=True))), ("generic", reference):
            failure = module.loc.error(f"roundtrip testing failed for the {form} form")
            try:
                again = parse_source(Source(text, f"<{form} form>"), self.settings.allow_unregistered_dialect)
            except DiagnosticError as error:
                raise failure.then(error) from None
            for before, after in zip(reference.splitlines(), print_op(again, _EXACT).splitlines(), strict=False):
                if before != after:
                    raise failure.hint(f"this was: {before.strip()}").hint(f"it became: {after.strip()}")
