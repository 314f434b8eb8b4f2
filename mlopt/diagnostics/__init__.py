"""Messages and source spans as data. Rendering them is the driver's job."""

from mlopt.diagnostics.diagnostic import Diagnostic, DiagnosticError, Severity
from mlopt.diagnostics.source import Source, Span

__all__ = ["Diagnostic", "DiagnosticError", "Severity", "Source", "Span"]
