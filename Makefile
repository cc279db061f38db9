PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/runtime
	$(BIN)/morph demo

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto

.venv/runtime: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
