# uv is fetched into the project when the machine has none.
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --locked

.PHONY: demo test test-all lint bench

demo: $(UV)
	$(RUN) --no-dev tablelaw demo

test: $(UV)
	$(RUN) $(EXTRAS) pytest -n auto --dist loadgroup -m "not slow"

test-all: $(UV)
	$(RUN) --all-extras pytest

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	$(RUN) --group bench python -m benchmarks $(ONLY)

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
