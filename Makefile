PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
INSTALL ?= $(BIN)/python -m pip install --disable-pip-version-check
PARALLEL ?= -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# The tests start many Python processes: each would compile the code again, and keep spare threads spinning.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
# The LTI tests launch from this. It is AGPL, and they need few of its own dependencies.
LTI_PLATFORM := lti-consumer-xblock==11.4.4

.PHONY: install run test test-system lint bench screenshots constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(firstword $(wildcard $(BIN)/python) $(PYTHON)) -I tutor/project/platforms.py
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) -c constraints.txt -e '.[dev]'
	$(INSTALL) --no-deps $(LTI_PLATFORM)
	@touch $@

run: install
	exec $(BIN)/metacrit-tutor serve $(if $(PORT),--port $(PORT))

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(PYTEST) $(PARALLEL) -m 'not system'

test-system: install
	$(PYTEST) $(PARALLEL) -m system
	$(PYTEST) $(PARALLEL) --postgres

bench: install
	$(BIN)/pytest tests/benchmarks -s -o 'python_files=bench_*.py test_*.py'

screenshots: install
	$(BIN)/python -m tests.measures.screenshots

# Pins the newest versions that pyproject.toml allows, in a fresh environment so that nothing else gets in.
# A pin keeps its marker, and a library's second pin, for older Macs, stays as it is.
constraints:
	set -e; fresh=$$(mktemp -d); trap 'rm -rf "$$fresh"' EXIT; \
	$(PYTHON) -m venv "$$fresh"; \
	"$$fresh/bin/pip" install --quiet --disable-pip-version-check --no-compile -e '.[dev]'; \
	"$$fresh/bin/pip" freeze --exclude-editable > "$$fresh/pins"; \
	awk -F== 'NR == FNR { if (/;/) rest[$$1] = rest[$$1] (seen[$$1]++ ? "\n" $$0 : substr($$0, index($$0, ";"))); next } \
		{ print $$0 rest[$$1] }' constraints.txt "$$fresh/pins" > "$$fresh/marked"; \
	{ echo '# To renew these pins: make constraints'; cat "$$fresh/marked"; } > constraints.txt
