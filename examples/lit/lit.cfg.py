"""A suite that was written for mlir-opt, run with mlopt. It needs `pip install lit filecheck`, and no LLVM."""

import lit.formats

config = globals()["config"]
config.name = "example"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.substitutions += [("mlir-opt", "mlopt"), ("FileCheck", "filecheck")]
