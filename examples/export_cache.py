"""Exports one step of decoding from PyTorch: writes cache.mlir, and cache.npz with inputs and PyTorch's outputs.

The files here were made with torch 2.13.0 and torch-mlir 20261001, which mlopt itself does not need.
"""

from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx


class Step(torch.nn.Module):
    """Puts a key into the cache, and finds the three entries that are most like it."""

    def forward(self, cache: torch.Tensor, position: torch.Tensor, key: torch.Tensor) -> tuple[torch.Tensor, ...]:
        cache = cache.index_put((position,), key)
        scores = key @ cache.T
        return cache, scores.topk(3).indices


torch.manual_seed(0)
inputs = torch.randn(64, 16), torch.tensor([5]), torch.randn(1, 16)
module = fx.export_and_import(Step(), *inputs, output_type="linalg-on-tensors", func_name="main")

folder = Path(__file__).parent
text = module.operation.get_asm(enable_debug_info=True)
(folder / "cache.mlir").write_text(text.replace(str(folder), "examples"))
arrays = {f"input_{n}": tensor for n, tensor in enumerate(inputs)}
arrays |= {f"output_{n}": tensor for n, tensor in enumerate(Step()(*inputs))}
np.savez(folder / "cache.npz", **{name: tensor.numpy() for name, tensor in arrays.items()})
