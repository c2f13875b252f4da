"""Real TLS and a real proxy, on loopback."""

import os
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from tests.atlas.gateway import SECRET, Gateway, failure, route
from tests.fixtures.programs import free_port, require, wait_for_port

pytestmark = pytest.mark.usefixtures("pauses")
CERTIFICATE = {"ca_bundle": "ca.pem", "client_cert": "cert.pem", "client_key": "key.pem"}


@pytest.fixture(autouse=True)
def ca(isolated, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    issue(authority)
    return authority


def issue(authority, password=None):
    leaf = authority.issue_cert("bridge@example.com")
    leaf.cert_chain_pems[0].write_to_path("cert.pem")
    key = serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None)
    lock = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    Path("key.pem").write_bytes(key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock))


@pytest.fixture
def https(ca, fresh_atlas_double):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.configure_trust(context)
    with Gateway(fresh_atlas_double, tls=context) as gateway:
        yield gateway


@pytest.fixture
def mutual(https):
    https.tls.verify_mode = ssl.CERT_REQUIRED
    return https


@pytest.fixture
def proxy(ca):
    port = free_port()
    Path("proxy.conf").write_text(f"Port {port}\nListen 127.0.0.1\nBasicAuth kim {SECRET}\n")
    with subprocess.Popen([require("tinyproxy"), "-d", "-c", "proxy.conf"], stdout=subprocess.DEVNULL) as process:
        try:
            wait_for_port(port)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def test_a_private_ca_beats_the_environment(https, monkeypatch):
    trustme.CA().cert_pem.write_to_path("other.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "other.pem")
    assert "set atlas.ca_bundle" in failure(https.url, token=SECRET)
    assert https.logins == []
    route(https.url, ca_bundle="ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "ca.pem")
    route(https.url)
    assert "not trusted" in failure(https.url, **CERTIFICATE | {"ca_bundle": "other.pem"})
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "gone.pem")
    assert "Correct REQUESTS_CA_BUNDLE" in failure(https.url)


@pytest.mark.parametrize("settings", [{"ca_bundle": "ca.pem"}, CERTIFICATE], ids=["plain", "certificate"])
def test_the_servers_name_is_checked(https, settings):
    assert "not trusted for that name" in failure(https.url.replace("127.0.0.1", "localhost"), **settings)


def test_a_client_certificate(mutual):
    assert "Client certificate: cert.pem" in route(mutual.url, **CERTIFICATE)
    Path("both.pem").write_text(Path("key.pem").read_text() + Path("cert.pem").read_text())
    route(mutual.url, ca_bundle="ca.pem", client_cert="both.pem")
    assert "atlas.client_cert" in failure(mutual.url, ca_bundle="ca.pem")
    issue(trustme.CA())
    assert "atlas.client_cert" in failure(mutual.url, **CERTIFICATE)


def test_an_encrypted_key(mutual, ca):
    issue(ca, SECRET)
    route(mutual.url, **CERTIFICATE, client_key_password=SECRET)
    for wrong in (None, f"not {SECRET}"):
        assert "Set atlas.client_key_password" in failure(mutual.url, **CERTIFICATE, client_key_password=wrong)


def test_certificate_files_that_cannot_be_used(mutual, ca):
    Path("key.pem").rename("old.pem")
    assert "cannot be read" in failure(mutual.url, **CERTIFICATE)
    issue(ca)
    assert "not that of the certificate" in failure(mutual.url, **CERTIFICATE | {"client_key": "old.pem"})
    assert "as PEM" in failure(mutual.url, **CERTIFICATE | {"client_key": None})
    assert "needs an https address" in failure(mutual.url.replace("https", "http"), **CERTIFICATE)


def test_a_proxy_with_a_login_carries_https_and_a_certificate(mutual, proxy):
    assert route(mutual.url, **CERTIFICATE, proxy=f"http://kim:{SECRET}@{proxy}").endswith(f"Proxy: {proxy}.")
    assert f"The proxy {proxy} wants another login" in failure(mutual.url, **CERTIFICATE, proxy=proxy)
    assert f"The proxy {proxy} wants another login" in failure(mutual.url, proxy=f"http://x:{SECRET}@{proxy}")


def test_the_setting_beats_the_environment_but_not_no_proxy(fresh_atlas_double, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy}")
    with Gateway(fresh_atlas_double) as atlas:
        assert "wants another login" in failure(atlas.url)
        assert f"proxy {proxy}" in failure(atlas.url, proxy=f"http://x:{SECRET}@{proxy}")
        assert "Proxy" in route(atlas.url, proxy=f"http://kim:{SECRET}@{proxy}")
        assert "Proxy" not in route(atlas.url, proxy="none")
        monkeypatch.setenv("NO_PROXY", "example.com, 127.0.0.1")
        assert "Proxy" not in route(atlas.url) + route(atlas.url, proxy=proxy)


def test_a_proxy_that_is_down_or_misspelt(https):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{bound.getsockname()[1]}"
        assert f"The proxy {down} for" in failure(https.url, proxy=f"http://kim:{SECRET}@{down}")
        assert "percent-encoded" in failure(https.url, proxy=f"http://kim:{SECRET}/x@{down}")


def test_no_redirect_leads_from_https_to_http(https, fresh_atlas_double):
    with Gateway(fresh_atlas_double) as plain:
        https.state, https.active = "PASSIVE", plain.url
        assert f"redirects to {plain.url}," in failure(https.url, ca_bundle="ca.pem", token=SECRET)
        assert "mix https and http" in failure(f"{https.url},{plain.url}", token=SECRET)
        assert plain.logins == []
