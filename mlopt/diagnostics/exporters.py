"""What exporters write that mlopt does not read, and how to ask each of them for text that it does."""

from typing import NamedTuple


class Exporter(NamedTuple):
    dialects: tuple[str, ...]
    origin: str
    """Completes "this is ..."."""
    way_out: str

    @property
    def advice(self) -> str:
        return f"this is {self.origin}; {self.way_out}"


_FROM_PYTORCH = '`str(torch_mlir.fx.export_and_import(model, *inputs, output_type="linalg-on-tensors"))`'
_FROM_JAX = "`jax.jit(f).lower(*inputs).as_text(debug_info=True)`"

EXPORTERS = (
    Exporter(
        ("torch", "torch_c"),
        "torch-mlir's own dialect",
        f"export {_FROM_PYTORCH}, or run `torch-mlir-opt FILE --torch-backend-to-linalg-on-tensors-backend-pipeline`",
    ),
    Exporter(
        ("tosa",),
        "TOSA",
        f"export {_FROM_PYTORCH}, or run `mlir-opt FILE --pass-pipeline='builtin.module(func.func("
        "tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-scf,tosa-to-arith))'`",
    ),
    Exporter(
        ("util", "flow", "stream", "hal", "iree_linalg_ext", "iree_tensor_ext", "iree_encoding"),
        "IREE's form of a program",
        f"use the file that IREE was given, or export {_FROM_PYTORCH} or {_FROM_JAX}",
    ),
    Exporter(
        ("vhlo",),
        "StableHLO in its serialized form",
        f"write {_FROM_JAX} or `exported.mlir_module()`, or run `stablehlo-translate --deserialize FILE`",
    ),
    Exporter(
        ("tf", "tf_executor", "tf_saved_model"),
        "TensorFlow's own dialect",
        'write `tf.function(f, jit_compile=True).experimental_get_compiler_ir(*inputs)(stage="stablehlo")`',
    ),
    Exporter(("onnx",), "onnx-mlir's dialect", "run `onnx-mlir-opt FILE --convert-onnx-to-stablehlo`"),
)


def advice_for_dialect(dialect: str) -> str | None:
    return next((exporter.advice for exporter in EXPORTERS if dialect in exporter.dialects), None)


def advice_for_bytecode(data: bytes) -> str:
    """Bytecode lists the names of its dialects, each between two zero bytes."""
    for exporter in EXPORTERS:
        if any(b"\0%b\0" % dialect.encode() in data for dialect in exporter.dialects):
            return exporter.advice
    return f"convert it to text with `mlir-opt FILE -o FILE.mlir`, or export {_FROM_PYTORCH} or {_FROM_JAX}"
