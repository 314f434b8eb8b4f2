"""`--explain-copies` and `--memory-report`."""
