"""Times mlopt beside mlir-opt. docs/benchmarks.md gives the method."""
