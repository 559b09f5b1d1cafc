# Every target does its own set-up, into .venv, at the versions in constraints.txt.

PYTHON ?= python3
CATALOG ?=
EXTRAS := dev,eval,neural,postgres,ray

VENV := .venv
BIN := $(VENV)/bin
BASE := $(VENV)/.installed-base
ALL := $(VENV)/.installed-all
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# pip compiles nothing of an editable install, and some machines never save bytecode on import.
COMPILE := $(BIN)/python -m compileall -q src

.PHONY: help chat serve test test-slow lint bench reader evidence setup

help:
	@echo "make chat [CATALOG=file]   chat with a catalogue, by default the starter films"
	@echo "make serve [CATALOG=file]  serve it as a web page and an API"
	@echo "make test                  run the tests"
	@echo "make test-slow             run the long tests: clean installs, kill loops, a real model"
	@echo "make lint                  check style, types and layers"
	@echo "make bench [CATALOG=file]  measure turn time, start time and memory"
	@echo "make reader                train the reader's model again, in about an hour"
	@echo "make evidence              train the evidence model again, in 20 minutes"
	@echo "make setup                 install every extra, and run nothing"

chat: $(BASE)
	@$(BIN)/shelftalk chat $(if $(CATALOG),"$(CATALOG)")

serve: $(BASE)
	@$(BIN)/shelftalk serve $(if $(CATALOG),"$(CATALOG)") $(if $(PORT),--port $(PORT))

# With a process on each core, more threads in each would only get in each other's way.
test: $(ALL)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-slow: $(ALL)
	$(BIN)/pytest -m slow

lint: $(ALL)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BASE)
	@$(BIN)/python benchmarks/chat.py $(if $(CATALOG),"$(CATALOG)")

# Without these settings, glibc hands memory back after each step and takes it again.
TRAIN := MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_THRESHOLD_=4000000000 $(BIN)/python -m

reader: $(ALL)
	$(TRAIN) training.train
	$(BIN)/python -m training.score

evidence: $(ALL)
	$(TRAIN) training.evidence

setup: $(ALL)

# pip is the last thing that venv writes, so an environment left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "shelftalk needs Python 3.11 or later, and '$(PYTHON)' is older or missing." \
			"Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 2; }
	@$(PYTHON) -m venv $(VENV)

$(BASE): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing shelftalk into $(VENV) ..." >&2
	@$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

$(ALL): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing shelftalk and its extras into $(VENV) ..." >&2
	@$(INSTALL) --editable '.[$(EXTRAS)]'
	@$(COMPILE)
	@touch $(BASE) $@
