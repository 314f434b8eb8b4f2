"""lit configuration."""

import os
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
config.name = "mlopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(__file__).parents[2] / "build" / "lit")

config.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = str(Path(config.test_exec_root) / "cache")
config.substitutions.append(("FileCheck", "filecheck"))

# `lit -Dspawn` starts the installed commands instead.
if hasattr(os, "fork") and "spawn" not in globals()["lit_config"].params:
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from tests.forking import fork_commands

    fork_commands()
