import os

import pyiceberg.catalog  # it reads its variables once, and must not keep those of a test.
import pytest

from tests.lakehouse.lakes import Clock


@pytest.fixture(autouse=True)
def no_own_catalogs(monkeypatch, tmp_path_factory):
    """Keep every test away from the catalogs that the developer has told pyiceberg of."""
    for name in [name for name in os.environ if name.upper().startswith("PYICEBERG_")]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("pyiceberg")
    (home / ".pyiceberg.yaml").write_text("default-catalog: none")
    monkeypatch.setenv("PYICEBERG_HOME", str(home))
    monkeypatch.setattr("pyiceberg.catalog._ENV_CONFIG", pyiceberg.catalog.Config())


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)
