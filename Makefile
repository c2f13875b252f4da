PYTHON ?= python3
BIN := .venv/bin
COMPOSE := docker compose -f docker/compose.yml
DEV_EXTRAS ?= dev
ATLAS_PORT ?= 21000
MINIO_PORT ?= 9000

.PHONY: demo test test-all lint atlas atlas-down test-atlas

demo: .venv/installed
	$(BIN)/atlas-bridge demo

test: .venv/installed-dev
	$(BIN)/pytest

test-all: .venv/installed-dev
	SPARK_TEST_ALL=1 $(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

atlas:
	$(COMPOSE) up --detach --wait atlas minio postgres

atlas-down:
	$(COMPOSE) down --volumes

test-atlas: atlas .venv/installed-dev
	ATLAS_TEST_URL=http://127.0.0.1:$(ATLAS_PORT) S3_TEST_URL=http://127.0.0.1:$(MINIO_PORT) $(BIN)/pytest

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name it, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$(DEV_EXTRAS)]'
	@touch $@ .venv/installed
