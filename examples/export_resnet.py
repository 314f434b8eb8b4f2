"""Exports a small residual network from PyTorch: writes resnet.mlir, and resnet.npz with an input and PyTorch's output.

The weights are seeded, not trained. The files here were made with torch 2.13.0 and torch-mlir 20261001, which mlopt
itself does not need.
"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch_mlir import fx


class ResNet(nn.Module):
    """From a grey image of 32x32 pixels to the scores of ten classes."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2))
        self.block = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 8, 3, padding=1))
        self.head = nn.Linear(8, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        features = self.stem(image)
        features = torch.relu(features + self.block(features))
        return self.head(features.mean(dim=(2, 3)))


torch.manual_seed(0)
model, image = ResNet().eval(), torch.randn(1, 1, 32, 32)
module = fx.export_and_import(model, image, output_type="linalg-on-tensors", func_name="main")

folder = Path(__file__).parent
(folder / "resnet.mlir").write_text(str(module))
np.savez(folder / "resnet.npz", input_0=image.numpy(), output_0=model(image).detach().numpy())
