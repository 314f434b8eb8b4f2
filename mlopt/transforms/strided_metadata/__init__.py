"""Spelling out the offset, sizes and strides of views."""

from mlopt.transforms.strided_metadata.patterns import expand_strided_metadata

__all__ = ["expand_strided_metadata"]
