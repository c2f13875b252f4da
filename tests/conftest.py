import os
import pkgutil
from importlib import import_module

import pytest

import atlas_bridge

pytest.register_assert_rewrite("tests.atlas.estate")

pytest_plugins = [
    "tests.fixtures.atlas",
    "tests.fixtures.databases",
    "tests.fixtures.ftp",
    "tests.fixtures.s3",
    "tests.fixtures.spark",
    "tests.fixtures.spark_hdfs",
]


@pytest.fixture(scope="session", autouse=True)
def imported():
    """Modules load late. One that first did so under a test's patch would keep the stand-in for every later test."""
    for module in pkgutil.walk_packages(atlas_bridge.__path__, "atlas_bridge."):
        if not module.name.endswith("__main__"):
            import_module(module.name)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep every test away from the developer's own Atlas, AWS account and configuration."""
    from tests.fixtures.s3 import ACCESS_KEY, SECRET_KEY  # not before pytest has loaded it as a plugin

    for name in list(os.environ):
        if name.startswith(("AWS_", "ATLAS_")) and not name.startswith("ATLAS_TEST_"):
            monkeypatch.delenv(name)
    environment = {
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "no-aws-config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "no-aws-credentials"),
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time when they were made, and parallel workers must all collect the same ids."""
    return argname if isinstance(val, bytes) else None
