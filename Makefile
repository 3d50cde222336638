PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# The folder with the public data. The benchmark pages in docs/ say where each set comes from.
DATA ?= ../shared/data
GRAPHS ?= $(DATA)/graphs

.PHONY: demo test lint wheel bench bench-graphs bench-scale bench-examples bench-words bench-questions bench-neural bench-kan bench-science install

demo: $(READY)
	$(BIN)/kanlp demo

# Two processes fill two cores. More threads in each would only wait for one another.
test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel:
	PYTHON=$(PYTHON) .ci/wheel

bench: $(READY)
	$(BIN)/python benchmarks/features.py

bench-graphs: $(READY)
	$(BIN)/python benchmarks/graphs.py $(GRAPHS)

bench-scale: $(READY)
	$(BIN)/python benchmarks/scale.py $(GRAPHS)

bench-examples: $(READY)
	$(BIN)/python benchmarks/examples.py $(DATA)/ilp

bench-words: $(READY)
	$(BIN)/python benchmarks/words.py $(DATA)/text

bench-questions: $(READY)
	$(BIN)/python benchmarks/questions.py $(DATA)/qa/metaqa

bench-neural: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	$(BIN)/python benchmarks/neural.py

bench-kan: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	$(BIN)/python benchmarks/layers.py
	$(BIN)/python benchmarks/fitting.py
	$(BIN)/python benchmarks/estimators.py

bench-science: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	$(BIN)/python benchmarks/tables.py $(DATA)/tables
	$(BIN)/python benchmarks/formulas.py $(DATA)
	$(BIN)/python benchmarks/pde.py

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kanlp needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
