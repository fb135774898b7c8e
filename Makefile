PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: install test lint bench demo quiz

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

# OPTIONS=--output-economy also holds the project's own output to baselines/, as CI does.
test: install
	$(BIN)/pytest -q -n auto $(OPTIONS)

bench: install
	$(BIN)/python -m pip install --quiet --editable '.[dev,bench]'
	set -e; for script in $(filter-out %/timing.py,$(wildcard benchmarks/*.py)); do \
		printf '## %s\n\n' $$script; $(BIN)/python $$script; \
	done

demo: install
	$(BIN)/python examples/demo/demo.py

quiz: install
	$(BIN)/python examples/checkout/quiz/run.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
