"""The `.npz` files that hold a run's inputs and outputs."""

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mlopt.diagnostics import DiagnosticError
from mlopt.interp import Array


def read_inputs(path: str) -> list[Array]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
            names = list(takewhile(archive.__contains__, (f"input_{index}" for index in count())))
            if any(name.startswith("input_") and name not in names for name in archive.files):
                raise DiagnosticError(f"'{path}' has no input_{len(names)}")
            return [archive[name] for name in names]
    except OSError as error:
        raise DiagnosticError(f"cannot open '{path}': {error.strerror}") from None
    except (BadZipFile, ValueError, EOFError) as error:
        raise DiagnosticError(f"'{path}' is not an .npz file of numbers: {error}") from None


def write_outputs(path: str, arrays: Sequence[Array]) -> None:
    if any(array.dtype.hasobject for array in arrays):
        raise DiagnosticError("an .npz file cannot hold integers of more than 64 bits")
    # The format has no names for the dtypes of ml_dtypes, all of which f32 holds exactly.
    named: dict[str, Any] = {
        f"output_{index}": array if array.dtype.type.__module__ == "numpy" else array.astype(np.float32)
        for index, array in enumerate(arrays)
    }
    try:
        with open(path, "wb") as file:
            np.savez(file, **named)
    except OSError as error:
        raise DiagnosticError(f"cannot write '{path}': {error.strerror}") from None
