PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export MLFLOW_DISABLE_TELEMETRY := true

.PHONY: demo test lint test-slow test-conda test-oldest schemas bench calibration

demo: $(VENV)/.test
	$(BIN)/python -m experiments.demo

test: $(VENV)/.test
	$(BIN)/pytest -q -n 2

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs git, chromium, PostgreSQL and actionlint; .ci/run installs them.
test-slow: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadgroup -m "slow or long"

# Needs conda on PATH, or CONDA_EXE.
test-conda: $(VENV)/.test
	$(BIN)/pytest -q -m conda

test-oldest: $(VENV)/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-oldest --resolution lowest-direct --editable '.[test]'
	.venv-oldest/bin/pytest -q -n 2 -m "not slow and not conda"

schemas: $(VENV)/.test
	$(BIN)/python -m tests.schemas

bench: $(VENV)/.bench
	$(BIN)/python -m experiments.benchmark

calibration: $(VENV)/.study
	$(BIN)/python -m experiments.calibration

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11+ is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.test $(VENV)/.dev $(VENV)/.bench $(VENV)/.study: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,$*]'
	@touch $@
