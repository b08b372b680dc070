PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NATIVE := tests/native tests/intel
KERNELS := tests/kernels
LOG := examples/mixed-kinds-2025.0.3.log

.PHONY: demo dpnp test test-native lint site generate mutants

# The first replay has the bug, so it must exit with 1.
demo: $(VENV)/has-all
	$(BIN)/l0sim repro event-cache-mixed-kinds blocking-copy-left-in-batch
	$(BIN)/l0sim replay $(LOG); test $$? -eq 1
	$(BIN)/l0sim replay $(LOG) --adapter v1@2025.0.4

# dpnp takes 3 GB, and gets an environment of its own.
dpnp: $(VENV)/has-all $(VENV)/dpnp/installed
	$(BIN)/l0sim exec -- $(VENV)/dpnp/bin/python examples/least_squares.py

test: $(VENV)/has-all $(VENV)/has-test
	$(BIN)/python -m pytest -q -n auto --dist loadfile $(addprefix --ignore=,$(NATIVE) $(KERNELS))

# These need Linux on x86-64, a C compiler and micromamba, and install Intel's wheels on first use.
# MARKS= adds the tests of dpctl and dpnp, which install 3 GB more.
MARKS ?= not dpctl
test-native: $(VENV)/has-all $(VENV)/has-test
	$(BIN)/python -m pytest -q -m '$(MARKS)' -n auto --dist loadfile $(NATIVE)
	$(BIN)/python -m pytest -q -m '$(MARKS)' -n auto $(KERNELS)

lint: $(VENV)/has-all $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A broken link fails this. Open site/index.html.
site: $(VENV)/has-site
	$(BIN)/sphinx-build --quiet --fresh-env --nitpicky --fail-on-warning docs site

# The stubs of the two APIs, and the pages in docs/reference.
generate: $(VENV)/has-all $(VENV)/has-lint
	$(BIN)/python -m l0lab.generate
	$(BIN)/ruff check --quiet --select I --fix $$(find l0sim adapter -name '*.pyi')
	$(BIN)/ruff format --quiet $$(find l0sim adapter -name '*.pyi')

# Plants faults in a copy of the core, and counts those that its tests notice.
mutants: $(VENV)/has-all $(VENV)/has-test $(VENV)/has-mutants
	$(BIN)/python benchmarks/mutants.py $(SEED:%=--seed %) $(COUNT:%=--count %)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/dpnp/installed: examples/requirements.txt | $(BIN)/pip
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --disable-pip-version-check --requirement $<
	@touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
