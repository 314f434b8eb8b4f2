"""The networks of `benchmarks.in_c` in PyTorch. This file needs only torch, and to export, torch-mlir.

python benchmarks/networks.py time NAME      prints the CPU-seconds of one run on one thread
python benchmarks/networks.py export NAME    prints it as linalg on tensors, without its weights
"""

import sys
import time

import torch
from torch import nn


def _convolution(before, after, size, stride):
    return nn.Sequential(nn.Conv2d(before, after, size, stride, size // 2, bias=False), nn.BatchNorm2d(after))


class _Residual(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        self.path = nn.Sequential(_convolution(before, after, 3, stride), nn.ReLU(), _convolution(after, after, 3, 1))
        self.shortcut = _convolution(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, image):
        return torch.relu(self.path(image) + self.shortcut(image))


def resnet18():
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = [_convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)]
    return nn.Sequential(*stem, *map(_Residual, widths, widths[1:]), *head), torch.randn(1, 3, 224, 224)


class _BertLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(768, 768) for _ in range(4))
        self.feed = nn.Sequential(nn.Linear(768, 3072), nn.GELU(), nn.Linear(3072, 768))
        self.first, self.second = nn.LayerNorm(768), nn.LayerNorm(768)

    def forward(self, tokens):
        q, k, v = (layer(tokens).view(1, -1, 12, 64).transpose(1, 2) for layer in (self.query, self.key, self.value))
        mixed = (torch.softmax(q @ k.transpose(2, 3) / 8, -1) @ v).transpose(1, 2).flatten(2)
        tokens = self.first(tokens + self.out(mixed))
        return self.second(tokens + self.feed(tokens))


def bert_layer():
    return _BertLayer(), torch.randn(1, 128, 768)


def _seconds(model, example):
    start = time.process_time()
    with torch.inference_mode():
        model(example)
    return time.process_time() - start


if __name__ == "__main__":
    action, name = sys.argv[1:]
    torch.set_num_threads(1)
    model, example = {"resnet18": resnet18, "bert_layer": bert_layer}[name]()
    model.eval()
    if action == "time":
        print(min(_seconds(model, example) for _ in range(10)))
    else:
        from torch_mlir import fx

        module = fx.export_and_import(model, example, output_type="linalg-on-tensors", func_name="main")
        print(module.operation.get_asm(large_resource_limit=0).partition("{-#")[0].rstrip())
