PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
PEERS := .venv-peers
TORCH := 2.13.0

# On Linux the default torch brings gigabytes of CUDA, so ask for the CPU build by name: from
# wherever pip already looks, or else from PyTorch. A torch that is already there is left alone.
define install_torch
$(1)/bin/python -c "import torch" 2>/dev/null || \
if [ "$$(uname)" = Linux ]; then \
    $(1)/bin/python -m pip install --quiet "torch==$(TORCH)+cpu" 2>/dev/null || \
    $(1)/bin/python -m pip install --quiet --no-deps "torch==$(TORCH)+cpu" \
        --index-url https://download.pytorch.org/whl/cpu; \
else $(1)/bin/python -m pip install --quiet "torch==$(TORCH)"; fi
endef

.PHONY: demo install test bench bench-documents bench-server bench-bulk bench-train parity reproduce

demo: $(VENV)/.core
	@# The hub hides its progress bar from a log unless it is told this.
	@test -t 2 || export TQDM_POSITION=-1; $(BIN)/quoth fetch
	@for question in "When did the ferry service begin?" "Who may bring a dog on board?" \
	        "Why is the winter timetable shorter?" "Who designed the ferry?"; do \
	    printf '\n$$ quoth ask "%s" examples/ferry.txt\n' "$$question"; \
	    $(BIN)/quoth ask "$$question" examples/ferry.txt || exit; \
	done

install: $(VENV)/.all

test: $(VENV)/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

reproduce: $(VENV)/.all
	$(BIN)/python -m studies $(ARGS)

bench: $(VENV)/.core $(PEERS)/.ready
	$(BIN)/python -m benchmarks.answering --peers $(PEERS) $(ARGS)

bench-documents: $(VENV)/.core $(PEERS)/.ready
	$(BIN)/python -m benchmarks.documents --peers $(PEERS) $(ARGS)

bench-server bench-bulk: bench-%: $(VENV)/.all
	$(BIN)/python -m benchmarks.$* $(ARGS)

parity: $(VENV)/.core $(PEERS)/.ready
	$(BIN)/python -m benchmarks.parity --peers $(PEERS) $(ARGS)

bench-train: $(VENV)/.all
	$(PIP) accelerate  # for the peer, Trainer
	$(BIN)/python -m benchmarks.training $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	@touch $@

$(VENV)/.all: pyproject.toml | $(BIN)/python
	$(call install_torch,$(VENV))
	$(PIP) --editable ".[train,report,serve,tables,cluster,dev]"
	@touch $@ $(VENV)/.core

$(PEERS)/.ready: benchmarks/peers.txt
	$(PYTHON) -m venv $(PEERS)
	$(call install_torch,$(PEERS))
	$(PEERS)/bin/python -m pip install --quiet torch --requirement benchmarks/peers.txt
	@touch $@
