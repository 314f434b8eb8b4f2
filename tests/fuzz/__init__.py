"""Random programs, run through pipelines under the check of `--verify-semantics`. See docs/interpreter.md."""
