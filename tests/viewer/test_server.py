"""The server and the command, without a browser."""

import json
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests
from click.testing import CliRunner

from atlas_bridge.cli import main
from atlas_bridge.model.catalogue import Notes, Origin
from atlas_bridge.model.graph import Process, ProcessKind, Run
from atlas_bridge.store import Store
from atlas_bridge.store.pulled import Asset
from atlas_bridge.viewer import outline, saved, server
from tests.viewer import shapes
from tests.viewer.shapes import table


@pytest.fixture
def url(awkward, serve):
    return serve(store=awkward)


def ask(url, question, **values):
    reply = requests.get(f"{url}api/{question}", values)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("path", ["", "api/index"])
def test_only_the_names_of_loopback_are_answered(url, path):
    def status(host):
        return requests.get(url + path, headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost", "LocalHost:9000", "127.0.0.1:1", "[::1]:8021")} == {200}
    foreign = ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost:80@example.test", "")
    assert {status(host) for host in foreign} == {403}


def test_another_site_may_link_to_the_page_but_not_ask_for_data(url):
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert requests.get(f"{url}api/index", headers=headers).status_code == 403
    assert requests.get(url, headers=headers).headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_it_only_reads(url, awkward):
    before = (awkward / "store.db").read_bytes()
    assert {requests.request(method, f"{url}api/index").status_code for method in ("POST", "PUT", "DELETE")} == {501}
    assert ask(url, "profile", id=table("loop.a"))["id"] == table("loop.a")
    assert (awkward / "store.db").read_bytes() == before


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("store.db", 404, "no such page"),
        ("api/flows?id=a", 400, "Give one `column`"),
        ("api/datasets?id=a&up=-1", 400, "`up` must be a number"),
        ("api/work?id=nothing", 404, "has left the store"),
        ("api/profile?id=%3Cb%3E%FF", 404, "has left the store"),
    ],
)
def test_a_bad_request_is_explained_in_plain_text(url, path, status, words):
    reply = requests.get(url + path)
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert words in reply.text


def test_what_is_stored_or_pulled_meanwhile_is_seen(serve, tmp_path):
    store = shapes.build(tmp_path / "store", shapes.cycles)
    url, theirs = serve(store=store, atlas="http://127.0.0.1:21000/api/atlas"), "sales.report@hive"
    assert ask(url, "datasets", id=theirs) == []
    with Store.open(store, "write") as opened, opened.pulled.replacing():
        opened.pulled.add_asset(Asset(theirs, notes=Notes(origin=Origin("guid-1", "hive_table", theirs))))
        job = Process("guid-2", ProcessKind.PULLED, "job", (table("loop.out"),), (theirs,), last_run=Run(5, 7, "ann"))
        opened.pulled.add_process(job)
    assert ask(url, "datasets", id=theirs)[0]["up"] == [["guid-2", table("loop.out")]]
    assert [run["user"] for run in ask(url, "work", id="guid-2")["runs"]] == ["ann"]
    assert ask(url, "profile", id=theirs)["atlas"] == "http://127.0.0.1:21000/index.html#!/detailPage/guid-1"
    assert ask(url, "profile", id=table("loop.out"))["atlas"] is None


def test_a_path_that_is_too_large_says_so(url, monkeypatch):
    question = {"id": table("chain.step_0"), "column": "id"}
    whole = ask(url, "flows", **question)
    assert (len(whole["flows"]), whole["cut"]) == (100, False)
    monkeypatch.setattr(outline, "MOST_FLOWS", 30)
    assert ask(url, "flows", **question) == {"flows": whole["flows"][:30], "cut": True}


def test_the_command_serves_until_it_is_interrupted(awkward):
    command = [sys.executable, "-m", "atlas_bridge", "ui", "loop.a.id", "--store", awkward, "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as running:
        try:
            url = running.stdout.readline().split()[-1]
            assert (urlsplit(url).hostname, urlsplit(url).fragment) == ("127.0.0.1", "dataset=dw.loop.a%40wh&column=id")
            assert "<title>atlas-bridge</title>" in requests.get(url).text
        finally:
            running.send_signal(signal.SIGINT)
        assert (running.wait(), running.stderr.read()) == (0, "")


def test_a_port_that_is_taken(awkward, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["ui", "--store", str(awkward), "--port", str(port)])
        assert result.exit_code == 2
        assert f"cannot listen on port {port}" in result.stderr
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as other:
            assert other.server_address[0] == "127.0.0.1"
            assert other.server_address[1] != port


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--store", "nowhere"], "There is no store in"),
        (["loop.aa"], "Did you mean"),
        (["--depth", "2"], "--depth needs the name"),
        (["--out", "a.html", "--port", "1"], "either --out"),
        (["loop.a", "--out", "missing/a.html"], "missing/a.html: No such file"),
        (["--out", "a.html"], "up to 100 datasets, and this needs 652. Name the dataset"),
        (["step_0", "--out", "a.html"], "this needs 101. Narrow it with --depth"),
    ],
)
def test_what_cannot_be_done_is_explained(awkward, monkeypatch, tmp_path, arguments, words):
    monkeypatch.setattr(saved, "MOST_DATASETS", 100)
    result = CliRunner().invoke(main, ["ui", "--store", str(awkward), *arguments])
    assert result.exit_code == 2
    assert words in result.stderr
    assert list(tmp_path.glob("*.html")) == []


def test_the_demo_ends_with_a_command_that_works():
    offered = CliRunner().invoke(main, ["demo"]).stdout.splitlines()[-1].split()
    assert offered[:2] == ["atlas-bridge", "ui"]
    written = json.loads(CliRunner().invoke(main, [*offered[1:], "--out", "demo.html", "--json"]).stdout)
    exported = json.loads(CliRunner().invoke(main, ["export", *offered[2:]]).stdout)
    assert written == {"written": "demo.html", "datasets": len(exported["datasets"])}
