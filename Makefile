PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test bench

install: .venv/installed

demo: .venv/installed
	$(BIN)/brickbat demo

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/installed-bench
	$(BIN)/python benchmarks/training.py --out runs/olid-a
	$(BIN)/python benchmarks/fine_tuning.py
	$(BIN)/python benchmarks/prediction.py runs/olid-a
	$(BIN)/python benchmarks/latency.py runs/olid-a
	$(BIN)/python benchmarks/size.py

# Python compiles only the files that it imports, which saves a minute over compiling them all.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint requirements.txt --editable

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) ".[$*]"
	touch $@
