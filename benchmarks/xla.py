"""python benchmarks/xla.py FILE prints the bytes that XLA's CPU compiler needs for a StableHLO program.

That is its temporaries and its results, less those that leave in a donated argument. This file needs only jax.
"""

import sys
from pathlib import Path

from jax.extend import backend

if __name__ == "__main__":
    cpu = backend.get_backend("cpu")
    options = backend.get_compile_options(num_replicas=1, num_partitions=1)
    sizes = cpu.compile_and_load(Path(sys.argv[1]).read_text(), cpu.devices()[:1], options).get_compiled_memory_stats()
    print(sizes.temp_size_in_bytes + sizes.output_size_in_bytes - sizes.alias_size_in_bytes)
