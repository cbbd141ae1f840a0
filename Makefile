PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test suite lint bench

install: .venv/installed

demo: .venv/installed
	$(BIN)/brickbat demo

test: lint suite

suite: .venv/installed-test .venv/light/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 15

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python benchmarks/training.py --out runs/olid-a
	$(BIN)/python benchmarks/fine_tuning.py
	$(BIN)/python benchmarks/prediction.py runs/olid-a
	$(BIN)/python benchmarks/latency.py runs/olid-a
	$(BIN)/python benchmarks/size.py

# Python compiles only the files that it imports, which saves a minute over compiling them all.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := install --quiet --no-compile --constraint requirements.txt
# On Linux, PyPI's torch brings 3 GB of CUDA libraries.
CPU_TORCH := $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1 && echo yes)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
ifdef CPU_TORCH
	-$(BIN)/pip $(INSTALL) --no-deps --retries 1 --timeout 15 --index-url https://download.pytorch.org/whl/cpu torch==2.13.0
endif
	$(BIN)/pip $(INSTALL) --editable ".[train]"
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip $(INSTALL) --editable ".[$*]"
	touch $@

# What `pip install .` gives a user, for tests/test_light_install.py. It builds in a copy, as the other install may be running.
.venv/light/installed: pyproject.toml requirements.txt $(shell find src/brickbat data_sources models ensemble -type f -not -name '*.pyc')
	rm -rf .venv/source && mkdir -p .venv/source
	cp -r pyproject.toml README.md LICENSE src data_sources models ensemble .venv/source
	$(PYTHON) -m venv .venv/light
	.venv/light/bin/pip install --quiet --constraint requirements.txt .venv/source
	touch $@
