PYTHON ?= python3
VENV ?= .venv
SEEDS ?= 10
BIN := $(VENV)/bin

.PHONY: demo test test-installed lint check bench

demo: $(VENV)/.ready
	$(BIN)/pokergrade demo demo

test: $(VENV)/.ready
	$(BIN)/pytest -n auto --dist loadfile

test-installed: $(VENV)/.ready
	$(BIN)/pytest tests/installed/test_installed.py

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: $(VENV)/.ready
	$(BIN)/pokergrade check --mutate --seeds $(SEEDS)

bench: $(VENV)/.ready
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[bench]"
	$(BIN)/python -m compileall -q autograder nbchecks poker_helpers
	$(BIN)/python -m benchmarks

$(VENV)/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[test,lint]"
	touch $@
