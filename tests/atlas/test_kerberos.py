"""A real MIT KDC on loopback, and a server that accepts only what its keytab opens."""

import os
import subprocess
import sys
from base64 import b64decode
from importlib import import_module

import pytest

from tests.atlas.gateway import Gateway, connect, failure, route, works
from tests.fixtures.programs import free_port, require, wait_for_port

CONFIG = """
[libdefaults]
default_realm = BRIDGE.TEST
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
[kdcdefaults]
kdc_listen = 127.0.0.1:{port}
kdc_tcp_listen = 127.0.0.1:{port}
[realms]
BRIDGE.TEST = {{
  kdc = 127.0.0.1:{port}
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}
"""


def run(program, *arguments):
    subprocess.run([require(program, "/usr/sbin"), *map(str, arguments)], check=True, capture_output=True)


@pytest.fixture(scope="module")
def gssapi():
    return import_module("gssapi") if os.environ.get("CI") else pytest.importorskip("gssapi")


@pytest.fixture(scope="module")
def realm(gssapi, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("realm"), free_port()
    (folder / "krb5.conf").write_text(CONFIG.format(folder=folder, port=port))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KRB5_CONFIG", str(folder / "krb5.conf"))
        patch.setenv("KRB5_KDC_PROFILE", str(folder / "krb5.conf"))
        patch.setenv("KRB5RCACHEDIR", str(folder))
        patch.setenv("KRB5_CLIENT_KTNAME", str(folder / "none"))
        run("kdb5_util", "create", "-s", "-P", "master")
        for principal, keytab in (("HTTP/127.0.0.1", "http"), ("bridge", "users"), ("kim", "users")):
            run("kadmin.local", "addprinc", "-randkey", principal)
            run("kadmin.local", "ktadd", "-k", folder / keytab, principal)
        with subprocess.Popen([require("krb5kdc", "/usr/sbin"), "-n"], stderr=subprocess.DEVNULL) as kdc:
            try:
                wait_for_port(port)
                yield folder
            finally:
                kdc.kill()


@pytest.fixture
def server(gssapi, realm, fresh_atlas_double, monkeypatch, tmp_path):
    monkeypatch.setenv("KRB5CCNAME", f"FILE:{tmp_path}/cache")
    keys = gssapi.Credentials(usage="accept", store={"keytab": str(realm / "http")})

    def accepts(header):
        context = gssapi.SecurityContext(creds=keys, usage="accept")
        context.step(b64decode(header.removeprefix("Negotiate ")))
        gateway.users.append(str(context.initiator_name))
        return context.complete and context.delegated_creds is None

    with Gateway(fresh_atlas_double, accepts) as gateway:
        gateway.users = []
        yield gateway


def test_a_keytab(server, realm, tmp_path):
    with connect(server.url, kerberos=True, keytab=realm / "users") as client:
        assert works(client)
        assert works(client)
        assert client.route() == "Login: Kerberos as bridge@BRIDGE.TEST."
    route(server.url, kerberos=True, keytab=realm / "users", principal="kim")
    assert server.users == ["bridge@BRIDGE.TEST", "bridge@BRIDGE.TEST", "kim@BRIDGE.TEST"]
    assert not (tmp_path / "cache").exists()


def test_the_ticket_cache(server, realm):
    assert "Run `kinit`" in failure(server.url, kerberos=True)
    run("kinit", "-f", "-k", "-t", realm / "users", "kim")
    assert route(server.url, kerberos=True) == "Login: Kerberos as kim@BRIDGE.TEST."
    assert server.users == ["kim@BRIDGE.TEST"]


def test_failures_name_their_fix(server, realm):
    login = {"kerberos": True, "keytab": realm / "users"}
    assert "Correct atlas.keytab" in failure(server.url, kerberos=True, keytab="gone")
    assert "klist -k" in failure(server.url, **login, principal="nobody")
    assert "if that is not HTTP/localhost" in failure(server.url.replace("127.0.0.1", "localhost"), **login)
    server.accepts = lambda header: False
    assert "refused the login. Check that Atlas has Kerberos turned on" in failure(server.url, **login)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gssapi", None)
    assert "atlas-bridge[kerberos]" in failure("http://127.0.0.1:1", kerberos=True)
