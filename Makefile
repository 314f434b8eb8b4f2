PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint unit lit

test: lint unit lit

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: .venv/installed
	$(BIN)/pytest -q

lit: .venv/installed
	$(BIN)/lit -sv --show-unsupported tests/lit

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
