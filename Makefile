PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# xdist would start with the files that have the most tests. tests/conftest.py has a better order.
PYTEST := $(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

.PHONY: compiled demo test test-all test-installed test-windows lint check bench

demo: $(VENV)/.ready
	$(BIN)/pokergrade demo demo

# Tests start many processes, which would each compile the code where Python writes no bytecode.
compiled: $(VENV)/.ready
	$(BIN)/python -m compileall -q autograder nbchecks poker_helpers

test: compiled
	$(PYTEST) -m "not slow"

test-all: compiled $(VENV)/.open-edx
	$(PYTEST)

test-installed: $(VENV)/.ready
	$(BIN)/pytest tests/installed/test_installed.py

test-windows:
	tools/wine/test.sh

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: compiled
	$(BIN)/pokergrade check --mutate

# PUBLIC and DOLOS name the folders that docs/similarity.md's table needs.
bench: compiled
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[bench]"
	$(BIN)/python -m benchmarks
	$(if $(PUBLIC),$(BIN)/python -m benchmarks.copies $(PUBLIC) $(if $(DOLOS),--dolos $(DOLOS)))

$(VENV)/.open-edx: $(VENV)/.ready
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[open-edx]"
	touch $@

$(VENV)/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[test,lint]"
	touch $@
