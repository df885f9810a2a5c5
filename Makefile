PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bounds-check wheel-check

demo: $(READY)
	$(BIN)/golf-envs train configs/golf_quick.yaml

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/check_import_circles.py

# Compiled code checks no array bounds unless it is asked to.
bounds-check: $(READY)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.venv/bounds-cache $(BIN)/pytest -n auto --maxprocesses 4 \
		--dist loadfile tests/solitaire tests/kargo tests/envs tests/agents/networks \
		--ignore tests/solitaire/solvers

wheel-check: $(READY)
	$(BIN)/python scripts/check_packages.py wheel

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
