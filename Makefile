PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = -m pip install --quiet --no-compile --constraint constraints.txt
# Strict mode links each source file into build/, where mypy and import-linter can find it.
EDITABLE = --config-settings editable_mode=strict --editable

# Libraries are compiled as they are used, and kept: compiling all of each takes a minute more.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test interop benchmark entries docs

# $(call install,VENV,EXTRAS[,MORE]) makes a virtual environment, or brings it up to date.
define install
	@test -x $(1)/bin/python || $(PYTHON) -m venv $(1)
	$(1)/bin/python $(PIP) $(3) $(EDITABLE) '.[$(2)]'
endef

demo:
	$(call install,$(VENV),train)
	@set -e; mkdir -p runs; out=$$(mktemp -d runs/demo-XXXX); \
	$(BIN)/dicefootball train pocket --out $$out/pocket; \
	$(BIN)/dicefootball train torino_loaded --out $$out/torino_loaded; \
	$(BIN)/dicefootball tournament pocket trained=$$out/pocket \
		random never-tackle always-tackle heuristic optimal --out $$out/pocket-tournament; \
	$(BIN)/dicefootball tournament torino_loaded trained=$$out/torino_loaded \
		random odds evens heuristic optimal --out $$out/torino_loaded-tournament; \
	$(BIN)/dicefootball grade pocket $$out/pocket --out $$out/pocket-report; \
	$(BIN)/dicefootball grade torino_loaded $$out/torino_loaded --out $$out/torino_loaded-report; \
	$(BIN)/dicefootball grade torino_loaded odds --out $$out/odds-report

test:
	$(call install,$(VENV),dev,$(WITH))
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy & types=$$!; $(BIN)/pytest --quiet --numprocesses 2 $(if $(EXHAUSTIVE),--exhaustive); \
		tests=$$?; wait $$types && exit $$tests

# RLlib pins an older Gymnasium, so these libraries get an environment of their own.
interop:
	$(call install,.venv-interop,all,--requirement examples/requirements.txt)
	@set -e; for example in examples/*.py; do echo "== $$example"; .venv-interop/bin/python $$example; done

benchmark:
	$(call install,.venv-benchmark,all,--requirement benchmarks/requirements.txt)
	.venv-benchmark/bin/python benchmarks/run.py $(ONLY)

entries:
	$(call install,$(VENV),train)
	$(BIN)/python benchmarks/our_entries.py $(ONLY)
	$(BIN)/python docs/generate.py

docs:
	$(call install,$(VENV),docs)
	$(BIN)/python docs/generate.py
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs site
	@echo "Open site/index.html"
