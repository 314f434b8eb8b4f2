PYTHON ?= python3
BIN := .venv/bin
DEMO := .venv-demo/bin
LIMIT ?= 16384
PLAN := $(DEMO)/mlopt examples/resnet.mlir --fit-memory=limit=$(LIMIT) --bufferize-pipeline --plan-memory=limit=$(LIMIT)
COUNT ?= 10000
SEED ?= 0

# Without cached bytecode, each of the tests' many processes would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint unit lit wheel fuzz mutants bench docs

demo: .venv-demo/installed
	@mkdir -p build
	$(PLAN) --verify-semantics --memory-report=build/resnet.html -o build/resnet.mlir
	@$(DEMO)/mlopt build/resnet.mlir --mlir-elide-elementsattrs-if-larger=16 --mlir-elide-resource-strings-if-larger=0
	@$(PLAN) --memory-report -o /dev/null
	@echo "The model now fits in $(LIMIT) bytes, and is build/resnet.mlir. Open build/resnet.html to see its buffers over time."

test: lint unit lit

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: .venv/installed
	$(BIN)/pytest -q -rs

lit: .venv/installed
	$(BIN)/lit -sv tests/lit

wheel: .venv/installed
	$(BIN)/pytest -q -rs tests/install

fuzz: .venv/installed
	$(BIN)/python -m tests.fuzz --count $(COUNT) --seed $(SEED)
	$(BIN)/python -m tests.fuzz.fitting --count $(COUNT) --seed $(SEED)

mutants: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,mutants]'
	$(BIN)/python -m tests.mutants --seed $(SEED) $(FLAGS)

bench: .venv/installed
	$(BIN)/python -m benchmarks $(FLAGS) $(ROWS)

docs: .venv/installed
	$(BIN)/python docs/generate.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@
