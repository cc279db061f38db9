PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test dist wheel

demo: .venv/runtime
	$(BIN)/morph demo

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto

# Builds an sdist, and a wheel from it.
dist: .venv/dev
	rm -rf dist
	$(BIN)/python -m build --quiet --no-isolation

# Tries the wheel in a clean environment, with quick compilation.
wheel: dist
	PYTHON=$(PYTHON) XLA_FLAGS=--xla_backend_optimization_level=0 \
		.ci/install "$$PWD"/dist/*.whl

.venv/runtime: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
