"""The `.npz` files that hold a run's inputs and outputs."""

from collections.abc import Sequence
from io import BytesIO
from itertools import count, takewhile
from typing import Any, BinaryIO

import numpy as np

from mlopt.cli.saving import Writer
from mlopt.diagnostics import DiagnosticError
from mlopt.interp import Array


def read_inputs(path: str) -> list[Array]:
    try:
        with open(path, "rb") as file:
            arrays = _inputs_in(file, path)
    except OSError as error:
        raise DiagnosticError(f"cannot open '{path}': {error.strerror}") from None
    names = list(takewhile(arrays.__contains__, (f"input_{index}" for index in count())))
    if len(names) < len(arrays):
        raise DiagnosticError(f"'{path}' has no input_{len(names)}")
    return [arrays[name] for name in names]


def _inputs_in(file: BinaryIO, path: str) -> dict[str, Array]:
    complaint = f"'{path}' is not an .npz file of numbers"
    try:
        with np.lib.npyio.NpzFile(file) as archive:
            arrays = {name: archive[name] for name in archive.files if name.startswith("input_")}
    except Exception as error:  # Damage surfaces as whatever zipfile, zlib or NumPy's header parser happens to raise.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise DiagnosticError(f"{complaint}: {cause}") from None
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray):
            raise DiagnosticError(f"{complaint}: {name} is not an array")
    return arrays


def outputs_writer(arrays: Sequence[Array]) -> Writer:
    if any(array.dtype.hasobject for array in arrays):
        raise DiagnosticError("an .npz file cannot hold integers of more than 64 bits")
    # The format has no names for the dtypes of ml_dtypes, all of which f32 holds exactly.
    named: dict[str, Any] = {
        f"output_{index}": array if array.dtype.type.__module__ == "numpy" else array.astype(np.float32)
        for index, array in enumerate(arrays)
    }

    def write(file: BinaryIO) -> None:
        # A zip file is written with seeks, which devices ignore or refuse.
        np.savez(archive := BytesIO(), **named)
        file.write(archive.getbuffer())

    return write
