import json
import sys
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState

from atlas_bridge import Bridge
from atlas_bridge.atlas.access import logins
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.config.loading import load
from atlas_bridge.model.errors import BridgeError
from tests.atlas.gateway import SECRET, Gateway, basic, connect, failure, route, works
from tests.atlas_double.loopback import Reply

KNOX = "/gateway/cdp-proxy-token/atlas"


@pytest.fixture
def knox(fresh_atlas_double):
    with Gateway(fresh_atlas_double, lambda header: header == f"Bearer {gateway.token}", prefix=KNOX) as gateway:
        gateway.token = "one"
        gateway.url += KNOX
        yield gateway


def jwt(expiry):
    return "e30." + urlsafe_b64encode(json.dumps({"exp": expiry}).encode()).decode().rstrip("=") + ".c2ln"


def python(code):
    return [sys.executable, "-S", "-c", code]


@pytest.mark.parametrize(
    "refusal",
    [Reply(401), Reply(200, b"<html><h1>Sign in</h1></html>"), Reply(302, headers=[("Location", "/knoxsso/websso")])],
    ids=["401", "page", "redirect"],
)
@pytest.mark.parametrize(
    "origin", [{"token_file": "token"}, {"token_command": ["cat", "token"]}], ids=["file", "command"]
)
def test_a_refused_token_is_read_again_and_tried_once(knox, origin, refusal):
    knox.refusal = refusal
    Path("token").write_text("one\n")
    with connect(knox.url, **origin) as client:
        assert works(client)
        knox.token = "two"
        Path("token").write_text("two\n")
        assert works(client)
    Path("token").write_text(SECRET)
    assert "token may have expired" in failure(knox.url, **origin)
    assert knox.logins == [f"Bearer {token}" for token in ("one", "one", "two", SECRET)]


def test_a_jwt_is_replaced_just_before_it_expires(knox, monkeypatch):
    knox.accepts = bool
    Path("token").write_text(jwt(1000))
    monkeypatch.setattr(logins, "time", lambda: 900)
    with connect(knox.url, token_file="token") as client:
        Path("token").write_text(jwt(2000))
        assert works(client)
        monkeypatch.setattr(logins, "time", lambda: 990)
        assert works(client)
    assert knox.logins == [f"Bearer {jwt(1000)}", f"Bearer {jwt(2000)}"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_as_editors_save_it(knox, encoding):
    Path("token").write_text(" one \r\n\r\n", encoding=encoding)
    assert route(knox.url, token_file="token") == "Login: a bearer token from the file token."


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"token_file": SECRET}, "cannot be read: No such file"),
        ({"token_command": [f"./{SECRET}"]}, "cannot be started"),
        ({"token_command": python(f"import sys; sys.exit('{SECRET}')")}, "ended with status 1"),
        ({"token_command": python("")}, "There is no token"),
        ({"token_command": python(f"print('Welcome\\n{SECRET}')")}, "line break"),
        ({"token_command": python(f"import time; time.sleep(60) # {SECRET}"), "timeout": 0.1}, "did not end within"),
    ],
)
def test_a_token_that_cannot_be_had(knox, settings, expected):
    assert expected in failure(knox.url, **settings)
    assert knox.logins == []


def test_netrc_is_never_used(knox, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login other password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    failure(knox.url, user="kim", password=SECRET)
    failure(knox.url)
    assert knox.logins == [basic("kim", SECRET), ""]


def test_check_names_the_login_and_the_environment_beats_the_file(knox, monkeypatch):
    def said():
        return next(check["message"] for check in Bridge("etc/atlas-bridge.yml").check() if check["name"] == "Atlas")

    Path("etc").mkdir()
    Path("etc/token").write_text("one")
    Path("etc/atlas-bridge.yml").write_text(f"atlas:\n  url: [{knox.url}]\n  token_file: token\n")
    assert said().startswith(f"Logged in to {knox.url}, version 2.")
    assert said().endswith("Login: a bearer token from the file etc/token.")
    Path("etc/atlas-bridge.yml").write_text(f"atlas:\n  url: {knox.url}\n  kerberos: true\n")
    monkeypatch.setenv("ATLAS_TOKEN_FILE", "etc/token")
    assert said().endswith("Login: a bearer token from the file etc/token.")


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("{token_file: t, kerberos: true}", "two logins"),
        ("{keytab: k}", "no use without `kerberos`"),
        ("{client_key: k}", "no use without `client_cert`"),
        ('{token_command: "say \'open"}', "No closing quotation"),
    ],
)
def test_settings_that_do_not_fit(section, expected):
    Path("atlas-bridge.yml").write_text(f"atlas: {section}\n")
    with pytest.raises(BridgeError, match=f"atlas-bridge.yml.*{expected}"):
        load(None)


def test_the_openlineage_transport_logs_in_as_the_file_says(knox):
    Path("token").write_text("one")
    Path("bridge.yml").write_text(f"atlas: {{url: '{knox.url}', token_file: token}}\n")
    transport = {"type": "atlas_bridge.openlineage.AtlasBridgeTransport", "config": "bridge.yml", "close_seconds": 300}
    client = OpenLineageClient(config={"transport": transport})
    client.emit(
        RunEvent(
            eventType=RunState.COMPLETE,
            eventTime="2026-03-01T00:00:00Z",
            run=Run("00000000-0000-4000-8000-000000000000"),
            job=Job("airflow", "copy"),
            inputs=[InputDataset("s3://landing", "orders/")],
            outputs=[OutputDataset("s3://lake", "orders/")],
        )
    )
    client.close()
    assert set(knox.logins) == {"Bearer one"}


def test_repr_holds_no_secret():
    secrets = {"token_command": [SECRET], "client_key_password": SECRET, "proxy": f"http://kim:{SECRET}@127.0.0.1"}
    assert SECRET not in repr(AtlasSettings("http://127.0.0.1", **secrets))
