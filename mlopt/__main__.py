"""`python -m mlopt`."""

from mlopt.cli import main

main()
