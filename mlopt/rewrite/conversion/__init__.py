"""Dialect conversion: rewriting ops until a target finds them all legal, while the types of values change."""

from mlopt.rewrite.conversion.driver import apply_full_conversion, apply_partial_conversion
from mlopt.rewrite.conversion.rewriter import ConversionPattern, ConversionRewriter
from mlopt.rewrite.conversion.structural import convert_control_flow, convert_functions
from mlopt.rewrite.conversion.target import ConversionTarget
from mlopt.rewrite.conversion.type_converter import Materialization, TypeConverter

__all__ = [
    "ConversionPattern",
    "ConversionRewriter",
    "ConversionTarget",
    "Materialization",
    "TypeConverter",
    "apply_full_conversion",
    "apply_partial_conversion",
    "convert_control_flow",
    "convert_functions",
]
