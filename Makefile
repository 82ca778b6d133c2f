# Short cuts that set up .venv by themselves. Each runs a command that also works without make.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
# Not for study and update, whose messages name commands as the learner's own PATH needs them.
demo test test-all lint bench: export PATH := $(BIN):$(PATH)

.PHONY: demo study update compile test test-all lint bench lock

demo: $(READY)
	"$(BIN)/autograder" demo

study: $(READY)
	"$(BIN)/autograder" study

update: $(READY)
	"$(BIN)/autograder" study --update

# Where PYTHONDONTWRITEBYTECODE is set, each process of a test would otherwise compile the engine.
compile: $(READY)
	"$(BIN)/python" -m compileall -q autograder

test: CHOICE = -m "not long"
test test-all: compile
	"$(BIN)/pytest" -n auto --dist loadfile --no-loadscope-reorder -ra $(CHOICE)

lint: $(READY)
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

bench: $(READY)
	"$(BIN)/python" -m benchmarks.against_stock

# After a change to the dependencies in pyproject.toml. It needs uv.
lock:
	uv pip compile -q pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'This needs Python 3.11 or later: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install -q --no-deps --no-compile -r requirements.lock
	"$(BIN)/python" -m compileall -qq -j 0 -x /tests/ .venv/lib || true  # as pip does, but on every core
	"$(BIN)/python" -m pip install -q --no-deps --no-build-isolation -e .
	touch $@
