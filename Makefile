PYTHON ?= python3
BIN := .venv/bin
COUNT ?= 10000
SEED ?= 0

.PHONY: test lint unit lit fuzz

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

fuzz: .venv/installed
	$(BIN)/python -m tests.fuzz --count $(COUNT) --seed $(SEED)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
