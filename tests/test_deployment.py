"""The files and settings that the manual gives for production are held to the program."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from croniter import croniter

from atlas_bridge.bridge.destination import atlas_settings
from atlas_bridge.cli import main
from atlas_bridge.config.loading import load
from tests.fixtures.programs import require

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "deployment"
UNIT = (EXAMPLES / "atlas-bridge.service").read_text()
PROGRAM, *ARGUMENTS = shlex.split(re.search(r"(?m)^ExecStart=(.*)", UNIT)[1])


def parsed(command, *arguments):
    return main.commands[command].make_context(command, list(arguments)).params


def test_the_unit_watches_with_a_store_that_it_may_write():
    options = parsed(*ARGUMENTS)
    assert options["watch"]
    assert options["store"] == "/var/lib/" + re.search(r"StateDirectory=(.*)", UNIT)[1]


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "atlas-bridge.service"
    unit.write_text(UNIT.replace(PROGRAM, sys.executable))  # it looks for the program
    done = subprocess.run([require("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr


def test_the_cron_job_runs_once_on_its_volumes():
    claim, job = yaml.safe_load_all((EXAMPLES / "cronjob.yml").read_text())
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    options = parsed(*container["args"])
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
    assert croniter.is_valid(job["spec"]["schedule"])
    assert not options["watch"]
    assert "configMap" in mounted[str(Path(options["config"]).parent)]
    assert (
        mounted[str(Path(options["store"]).parent)]["persistentVolumeClaim"]["claimName"] == claim["metadata"]["name"]
    )
    assert f"USER {pod['securityContext']['runAsUser']}" in (ROOT / "docker" / "Dockerfile").read_text()


@pytest.mark.parametrize("page", ["logins.md", "deployment.md"])
def test_the_settings_in_the_manual_load(page, tmp_path):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        (tmp_path / "atlas-bridge.yml").write_text(re.sub(r"\$\{\w+\}", "x", block))
        assert atlas_settings(load(None), None).servers
