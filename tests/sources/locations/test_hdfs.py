import pytest
import responses

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import files_at
from tests.fixtures.programs import free_port

EMPTY = {"FileStatuses": {"FileStatus": []}}


@pytest.fixture(autouse=True)
def no_hadoop_settings(monkeypatch):
    for name in ("WEBHDFS_URL", "WEBHDFS_TOKEN", "HADOOP_USER_NAME"):
        monkeypatch.delenv(name, raising=False)


def at(location):
    return files_at(location, AwsSettings())


def contents(files):
    found = {}
    for item in files.list():
        with files.open(item.name) as stream:
            found[item.name] = stream.read()
    return found


def test_a_folder_is_read_to_any_depth_without_hidden_files(hdfs, monkeypatch):
    monkeypatch.setenv("WEBHDFS_URL", f"http://127.0.0.1:{free_port()}, {hdfs.web}/")  # the first is down
    wanted = {"/deep/a.jsonl": b"a", "/deep/day=1/ü #?%+.jsonl": bytes(range(256)) * 10_000, "/deep/empty": b""}
    for path, body in (wanted | {"/deep/.half": b"x", "/deep/.staging/b": b"x", "/deeper/c": b"x"}).items():
        hdfs.put(path, body)
    assert contents(at(hdfs.url("/deep/"))) == {hdfs.url(path): body for path, body in wanted.items()}


def test_a_rewritten_file_has_a_new_version(hdfs):
    files = at(f"webhdfs://127.0.0.1:{hdfs.web_port}/one/file")
    hdfs.put("/one/file", b"1")
    [before] = files.list()
    hdfs.put("/one/file", b"2")
    [after] = files.list()
    assert before.name == after.name == files.name
    assert before.version != after.version


def test_what_is_missing_or_forbidden_is_explained(hdfs, monkeypatch):
    monkeypatch.setenv("WEBHDFS_URL", hdfs.web)
    with pytest.raises(BridgeError, match="no such file or folder"):
        contents(at(hdfs.url("/nowhere")))
    hdfs.put("/private/file", b"mine", permission="600")
    monkeypatch.setenv("HADOOP_USER_NAME", "guest")
    with pytest.raises(OSError, match="Set HADOOP_USER_NAME"):
        contents(at(hdfs.url("/private")))
    monkeypatch.setenv("HADOOP_USER_NAME", "hdfs")
    assert contents(at("hdfs:///private")) == {"hdfs:///private/file": b"mine"}


@pytest.mark.parametrize(
    ("location", "server"),
    [
        ("hdfs://127.0.0.1:8020/spool", "http://127.0.0.1:9870"),
        ("webhdfs://127.0.0.1:14000/spool", "http://127.0.0.1:14000"),
        ("swebhdfs://127.0.0.1/spool/", "https://127.0.0.1:9871"),
    ],
)
@responses.activate
def test_the_web_address_follows_from_the_location(location, server):
    call = responses.get(f"{server}/webhdfs/v1/spool", json=EMPTY)
    assert contents(at(location)) == {}
    assert call.call_count == 1


@responses.activate
def test_a_standby_namenode_is_passed_over_from_then_on(monkeypatch):
    monkeypatch.setenv("WEBHDFS_URL", "http://127.0.0.1:1,http://127.0.0.1:2")
    refusal = {"RemoteException": {"exception": "StandbyException"}}
    standby = responses.get("http://127.0.0.1:1/webhdfs/v1/spool", status=403, json=refusal)
    active = responses.get("http://127.0.0.1:2/webhdfs/v1/spool", json=EMPTY)
    files = at("hdfs://service/spool")
    assert contents(files) == contents(files) == {}
    assert (standby.call_count, active.call_count) == (1, 2)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ({"status": 401}, "Set WEBHDFS_TOKEN"),
        ({"body": "<html>"}, "does not answer like WebHDFS"),
        ({"status": 500, "json": []}, "answered 500"),
        (None, "no active NameNode"),
    ],
)
@responses.activate
def test_a_fault_names_its_fix_and_not_the_token(monkeypatch, reply, advice):
    monkeypatch.setenv("WEBHDFS_TOKEN", "hunter2")
    if reply:
        responses.get("http://127.0.0.1:9870/webhdfs/v1/spool", **reply)
    with pytest.raises(BridgeError, match=advice) as refusal:
        contents(at("hdfs://127.0.0.1/spool"))
    assert "hunter2" not in str(refusal.value)
    assert "delegation=hunter2" in responses.calls[0].request.url


@pytest.mark.parametrize("location", ["hdfs://me:hunter2@127.0.0.1/spool", "hdfs:///spool", "hdfs://127.0.0.1:x/"])
def test_a_wrong_location_is_refused(location):
    with pytest.raises(BridgeError, match="HDFS location") as refusal:
        at(location)
    assert "hunter2" not in str(refusal.value)
