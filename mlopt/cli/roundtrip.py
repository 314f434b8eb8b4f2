"""`--verify-roundtrip`."""

from mlopt.cli.extensions import Extension
from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import Operation
from mlopt.syntax import PrintOptions, parse_source, print_op


class RoundTrip(Extension):
    def before_passes(self, module: Operation) -> None:
        for form, is_generic in ("custom", False), ("generic", True):
            text = print_op(module, PrintOptions(generic=is_generic, debuginfo=True))
            # A custom form has no place for the locations of some block arguments, such as those of a loop.
            exact = PrintOptions(generic=True, debuginfo=is_generic)
            reference = text if is_generic else print_op(module, exact)
            failure = module.loc.error(f"roundtrip testing failed for the {form} form")
            try:
                source = Source(text, f"<{form} form>")
                again = parse_source(source, self.settings.allow_unregistered_dialect, implicit_module=False)
            except DiagnosticError as error:
                raise failure.then(error) from None
            for before, after in zip(reference.splitlines(), print_op(again, exact).splitlines(), strict=False):
                if before != after:
                    raise failure.hint(f"this was: {before.strip()}").hint(f"it became: {after.strip()}")
