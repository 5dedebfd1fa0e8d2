PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: up test test-slow test-long check bench bench-scripts parity faults real-types tutorials course

up: .venv/.run
	$(BIN)/miniplane up

test: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile

test-slow: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile -m 'slow and not long'

test-long: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile -m long

check: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench-scripts: .venv/.dev
	$(BIN)/python -m benchmarks.scripts

# These three need etcd and the real control plane on PATH: see docs/real-kubernetes.md.
bench: .venv/.dev
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.network
	$(BIN)/python -m benchmarks.page

EXAMPLES ?= 1000
parity: .venv/.dev
	MINIPLANE_PARITY_EXAMPLES=$(EXAMPLES) $(BIN)/pytest tests/compat -m '' -k random

real-types: .venv/.dev
	$(BIN)/python -m tests.compat.derive_real_types

SEEDS ?= 1-200
faults: .venv/.dev
	MINIPLANE_FAULT_SEEDS=$(SEEDS) $(BIN)/pytest --numprocesses 4 tests/faults -m '' -k survives

# This needs a folder of manifests, which the repository does not hold: see docs/courses.md.
tutorials: .venv/.dev
	$(if $(MANIFESTS),,$(error name a folder of manifests: make tutorials MANIFESTS=FOLDER))
	$(BIN)/python -m tests.kubelet.tutorials $(MANIFESTS)

# This needs a public course's files, which the repository does not hold: see docs/courses.md.
course: .venv/.dev
	$(if $(COURSE),,$(error name the course's folder: make course COURSE=FOLDER))
	$(BIN)/python -m tests.course $(COURSE)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[test,check]'
	touch $@ .venv/.run
