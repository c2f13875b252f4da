"""Servers that refuse, break off or list odd names."""

import os
import random
from pathlib import Path

import asyncssh
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.transfers.selection import Walk
from atlas_bridge.sources.transfers.site import Entry
from tests.fixtures.ftp import PASSWORD, USER, running_ftp, running_sftp
from tests.fixtures.programs import free_port
from tests.sources.transfers.support import CSV, Disk, codes, configured, files_in, processes, tally

pytestmark = pytest.mark.usefixtures("own_logins")


def cutting_off(times):
    """A RETR that sends half of the file and says that all went well."""
    left = iter(range(times))

    def retr(handler, file):
        if next(left, None) is None:
            return FTPHandler.ftp_RETR(handler, file)
        body = Path(file).read_bytes()
        return handler.push_dtp_data(body[: len(body) // 2], cmd="RETR")

    return retr


def test_a_cut_off_download_is_tried_again(tmp_path):
    with running_ftp(tmp_path / "ftp", ftp_RETR=cutting_off(2)) as ftp:
        configured(ftp)
        ftp.put("a.csv", CSV)
        assert Bridge().transfer(ftp.url("a.csv"), "in/").verdict == "Done."
    assert files_in(Disk(Path("in"))) == {"a.csv": CSV}
    assert [(process.runs, process.failed_runs) for process in processes()] == [(1, 0)]


@pytest.mark.parametrize("kind", ["s3", "file", "ftp", "sftp"])
def test_a_failed_copy_leaves_the_old_file_and_no_edge(tmp_path, bucket, kind):
    with (
        running_ftp(tmp_path / "source", ftp_RETR=cutting_off(9)) as source,
        running_ftp(tmp_path / "ftp") as ftp,
        running_sftp(tmp_path / "sftp") as sftp,
    ):
        configured(source, ftp, sftp)
        target = {"s3": bucket, "file": Disk(Path("in")), "ftp": ftp, "sftp": sftp}[kind]
        source.put("a.bin", bytes(20_000_000 if kind == "s3" else 100_000))
        target.put("a.bin", b"old")
        report = Bridge().transfer(source.url("a.bin"), target.url("a.bin"), retries=1)
    assert (report.exit_status(), tally(report), codes(report)) == (1, (0, 0, 1), ["copy-failed"])
    assert files_in(target) == {"a.bin": b"old"}
    assert not bucket.client.list_multipart_uploads(Bucket=bucket.name).get("Uploads")
    assert Bridge().export()["datasets"] == processes() == []


def test_a_missing_file_or_server_is_a_failed_run_of_the_daily_process(tmp_path):
    with running_ftp(tmp_path / "ftp") as ftp:
        configured(ftp)
        ftp.put("a_2026-03-01.csv", CSV)
        Bridge().transfer(ftp.url("a_2026-03-01.csv"), "in/")
        with pytest.raises(BridgeError, match="There is no ftp"):
            Bridge().transfer(ftp.url("a_2026-03-02.csv"), "in/")
    with pytest.raises(BridgeError, match="the connection failed"):
        Bridge().transfer(ftp.url("a_*.csv"), "in")
    assert [(p.runs, p.failed_runs, p.last_run.outcome) for p in processes()] == [(3, 2, "failed")]


def test_a_server_that_keeps_hanging_up_is_given_up_on(tmp_path):
    asked = []

    def hang_up(handler, file):
        asked.append(Path(file).name)
        handler.close()

    with running_ftp(tmp_path / "ftp", ftp_RETR=hang_up) as ftp:
        configured(ftp)
        for name in "abcde":
            ftp.put(name, CSV)
        assert tally(Bridge().transfer(ftp.url(), "in/", retries=1)) == (0, 0, 5)
    assert "".join(asked) == "aabbcc"


def test_a_file_that_is_still_growing_is_not_kept():
    Path("a.csv").write_bytes(CSV)
    sizes = iter([CSV * 2])

    def grow(*_):
        for body in sizes:
            Path("a.csv").write_bytes(body)

    assert tally(Bridge(progress=grow).transfer("a.csv", "b.csv", retries=0)) == (0, 0, 1)
    assert not Path("b.csv").exists()


def test_an_interrupt_leaves_no_partial_file_and_keeps_the_finished_runs():
    for name in ("a.csv", "b.csv"):
        Disk(Path("out")).put(name, CSV)

    def interrupt(stage, *_):
        if "b.csv" in stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Bridge(progress=interrupt).transfer("out", "in")
    assert os.listdir("in") == ["a.csv"]
    Bridge().transfer("out", "in")
    assert sorted((process.runs, process.failed_runs) for process in processes()) == [(1, 0), (2, 1)]


def test_listed_names_cannot_lead_out_of_the_target(tmp_path):
    def listing(handler, path):
        names = [b"../evil", b"/evil", b"..\\evil", b"caf\xe9", b"good.csv"]
        handler.push_dtp_data(b"".join(b"type=file;size=1; %s\r\n" % name for name in names), cmd="MLSD")

    with running_ftp(tmp_path / "ftp", ftp_MLSD=listing) as ftp:
        configured(ftp)
        ftp.put("evil", b"x")
        ftp.put("out/good.csv", CSV)
        report = Bridge().transfer(ftp.url("out/"), "safe/in/")
    assert [(group["code"], group["count"]) for group in report.to_dict()["problems"]] == [("unsafe-name", 4)]
    assert (report.exit_status(), files_in(Disk(Path("safe")))) == (1, {"in/good.csv": CSV})


def test_a_link_in_the_target_is_not_written_through():
    Disk(Path("out")).put("link/a.csv", CSV)
    os.makedirs("elsewhere")
    os.makedirs("in")
    os.symlink("../elsewhere", "in/link")
    assert codes(Bridge().transfer("out", "in")) == ["copy-failed"]
    assert os.listdir("elsewhere") == []


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("./\\a\n", max_size=4), max_size=6), st.sampled_from([[], ["*"], ["**", "**", "*"]]))
def test_whatever_is_listed_stays_below_the_target(names, patterns):
    def listing(folder, prefix):
        return [Entry(name, not folder) for name in set(names)]

    paths = [file.below for file in Walk("ftp://h/", listing, Problems()).files("", patterns)]
    assert len(paths) == len(set(paths))
    assert all(os.path.normpath(f"/in/{path}") == f"/in/{path}" and path.count("/") == 1 for path in paths)


def test_a_server_without_mlsd_that_will_not_rename_onto_a_file(tmp_path):
    def rename(handler, path):
        return handler.respond("550 File exists.") if os.path.exists(path) else FTPHandler.ftp_RNTO(handler, path)

    commands = {name: found for name, found in FTPHandler.proto_cmds.items() if not name.startswith("MLS")}
    with running_ftp(tmp_path / "ftp", proto_cmds=commands, ftp_RNTO=rename) as ftp:
        configured(ftp)
        ftp.put("out/sub/a.csv", CSV)
        ftp.put("in/sub/a.csv", b"old")
        assert Bridge().transfer(ftp.url("out"), ftp.url("in")).verdict == "Done."
    assert files_in(ftp) == {"out/sub/a.csv": CSV, "in/sub/a.csv": CSV}


@pytest.mark.parametrize(
    ("reply", "problems"),
    [
        ("450 No files found", []),
        ("550 No such file or directory", []),
        ("550 No data sets found.", []),
        ("550 Permission denied.", ["unreadable-folder"]),
    ],
)
def test_a_server_that_answers_for_an_empty_folder_with_an_error(tmp_path, reply, problems):
    def names(handler, path):
        return FTPHandler.ftp_NLST(handler, path) if os.listdir(path) else handler.respond(reply)

    commands = {name: found for name, found in FTPHandler.proto_cmds.items() if not name.startswith("MLS")}
    with running_ftp(tmp_path / "ftp", proto_cmds=commands, ftp_NLST=names) as ftp:
        configured(ftp)
        ftp.put("a.csv", CSV)
        (ftp.folder / "done").mkdir()
        report = Bridge().transfer(ftp.url(), "in/")
    assert (tally(report), codes(report)) == ((1, 0, 0), problems)


def test_a_server_that_speaks_utf8_only_when_asked(tmp_path):
    def options(handler, line):
        handler.encoding = "utf8" if line == "UTF8 ON" else handler.encoding
        handler.respond("200 OK.")

    Path("año.csv").write_bytes(CSV)
    with running_ftp(tmp_path / "ftp", encoding="cp1252", ftp_OPTS=options) as ftp:
        configured(ftp)
        Bridge().transfer("año.csv", ftp.url())
    assert files_in(ftp) == {"año.csv": CSV}


def test_an_sftp_server_that_tells_no_sizes(tmp_path):
    def without_size(method):
        def tell(files, which):
            attributes = asyncssh.SFTPAttrs.from_local(method(files, which))
            attributes.size = None
            return attributes

        return tell

    silent = {name: without_size(getattr(asyncssh.SFTPServer, name)) for name in ("stat", "fstat")}
    with running_sftp(tmp_path / "sftp", **silent) as sftp:
        configured(sftp)
        sftp.put("a.csv", CSV)
        Bridge().transfer(sftp.url("a.csv"), "in/")
    assert files_in(Disk(Path("in"))) == {"a.csv": CSV}


def test_the_old_file_gets_its_name_back_if_the_new_one_cannot_have_it(tmp_path):
    def rename(handler, path):
        is_new = Path(handler._rnfr).read_bytes() == CSV
        return handler.respond("550 Refused.") if is_new else FTPHandler.ftp_RNTO(handler, path)

    Path("a.csv").write_bytes(CSV)
    with running_ftp(tmp_path / "ftp", ftp_RNTO=rename) as ftp:
        configured(ftp)
        ftp.put("a.csv", b"old")
        assert codes(Bridge().transfer("a.csv", ftp.url())) == ["copy-failed"]
    assert files_in(ftp) == {"a.csv": b"old"}


def test_an_sftp_server_without_the_rename_extension(tmp_path):
    def unsupported(*_):
        raise asyncssh.SFTPOpUnsupported("no")

    Path("a.csv").write_bytes(CSV)
    with running_sftp(tmp_path / "sftp", posix_rename=unsupported) as sftp:
        configured(sftp)
        sftp.put("a.csv", b"old")
        assert Bridge().transfer("a.csv", sftp.url()).verdict == "Done."
    assert files_in(sftp) == {"a.csv": CSV}


@pytest.mark.parametrize("refused", [lambda offset: offset > 50_000, lambda offset: offset == 0], ids=["end", "start"])
def test_an_sftp_write_that_is_refused_leaves_no_file(tmp_path, refused):
    def write(server, file, offset, data):
        if refused(offset):
            raise asyncssh.SFTPFailure("disk full")
        return asyncssh.SFTPServer.write(server, file, offset, data)

    Path("a.bin").write_bytes(random.Random(1).randbytes(200_000))
    with running_sftp(tmp_path / "sftp", write=write) as sftp:
        configured(sftp)
        assert codes(Bridge().transfer("a.bin", sftp.url(), retries=0)) == ["copy-failed"]
    assert files_in(sftp) == {}


def test_a_read_only_account_says_what_the_server_said(tmp_path):
    Path("a.csv").write_bytes(CSV)
    with running_ftp(tmp_path / "ftp", rights="elr") as ftp:
        configured(ftp)
        (group,) = Bridge().transfer("a.csv", ftp.url()).to_dict()["problems"]
    assert group["samples"][0]["message"].endswith("a.csv: the server answered `550 Not enough privileges`.")


def test_a_missing_bucket_is_named(bucket):
    Path("a.csv").write_bytes(CSV)
    with pytest.raises(BridgeError, match="no such bucket"):
        Bridge().transfer("a.csv", f"s3://{bucket.name}-not/a.csv")


@pytest.mark.parametrize("home", ["environment", "netrc", "url and environment"])
def test_where_a_password_may_come_from(ftp, monkeypatch, home):
    url = ftp.url("a.csv")
    ftp.put("a.csv", CSV)
    if home == "netrc":
        Path(".netrc").write_text(f"machine 127.0.0.1 login {USER} password {PASSWORD}")
        Path(".netrc").chmod(0o644)
        monkeypatch.setenv("HOME", os.getcwd())
        monkeypatch.delenv("NETRC", raising=False)
    else:
        monkeypatch.setenv("FTP_PASSWORD", PASSWORD)
        monkeypatch.setenv("FTP_USER", USER if home == "environment" else "")
        url = url if home == "environment" else url.replace("//", f"//{USER}@")
    report = Bridge().transfer(url, "in/")
    assert processes()[0].inputs == (ftp.url("a.csv"),)
    stored = b"".join(files_in(Disk(Path(".atlas-bridge"))).values())
    assert PASSWORD not in str(report.to_dict()) + stored.decode("latin-1")


def test_one_users_password_is_not_sent_for_another(tmp_path, monkeypatch):
    sent = []

    def listen(handler, line):
        sent.append(line)
        handler.respond(f"530 {line} is wrong.")

    with running_ftp(tmp_path / "ftp", ftp_PASS=listen) as ftp:
        configured(ftp)
        monkeypatch.setenv("FTP_PASSWORD", "hunter2")
        with pytest.raises(BridgeError, match=r"as bob: the server answered `530 \*\*\* is wrong`. Set FTP_USER"):
            Bridge().transfer(ftp.url("a").replace("//", "//bob@"), "in/")
        Path("atlas-bridge.yml").unlink()
        with pytest.raises(BridgeError, match="as anonymous"):
            Bridge().transfer(ftp.url("a"), "in/")
    assert sent == ["hunter2", "anonymous@"]


@pytest.mark.parametrize("password", ["hunter2", "hunter2/x", "hunter2@x", "hunter2#x"])
def test_a_password_in_a_url_is_refused_and_not_shown(password):
    with pytest.raises(BridgeError, match="Leave the password out") as caught:
        Bridge().transfer(f"ftp://localhost:{password}@127.0.0.1:{free_port()}/a", "in/", retries=0)
    assert "hunter2" not in str(caught.value)


def test_a_broken_netrc_is_not_quoted(ftp, monkeypatch):
    Path("netrc").write_text("machine 127.0.0.1 password two hunter2")
    monkeypatch.setenv("NETRC", "netrc")
    with pytest.raises(BridgeError, match="cannot be used") as caught:
        Bridge().transfer(ftp.url("a"), "in/")
    assert "hunter2" not in str(caught.value)


def test_a_certificate_is_verified_unless_that_is_turned_off(tmp_path):
    with running_ftp(tmp_path / "ftp", tls=True) as ftp:
        ftp.put("a.csv", CSV)
        configured(ftp, ca_bundle=None)
        with pytest.raises(BridgeError, match=r"is not trusted: .* set `ca_bundle`"):
            Bridge().transfer(ftp.url("a.csv"), "in/")
        with pytest.raises(BridgeError, match="needs ftps://"):
            Bridge().transfer(ftp.url("a.csv").replace("ftps", "ftp", 1), "in/")
        configured(ftp, ca_bundle=None, verify=False)
        assert tally(Bridge().transfer(ftp.url("a.csv"), "in/")) == (1, 0, 0)


def test_ftps_never_falls_back_to_plain_text(ftp):
    configured(ftp)
    with pytest.raises(BridgeError, match="AUTH"):
        Bridge().transfer(ftp.url("a.csv").replace("ftp", "ftps", 1), "in/")


def test_implicit_tls(tmp_path, monkeypatch):
    def handshake_first(handler):
        handler.secure_connection(handler.ssl_context)

    with running_ftp(
        tmp_path / "ftp", tls=True, handle=handshake_first, handle_ssl_established=TLS_FTPHandler.handle
    ) as ftp:
        monkeypatch.setattr("atlas_bridge.sources.transfers.ftp.IMPLICIT_TLS_PORT", ftp.port)
        configured(ftp)
        ftp.put("a.csv", CSV)
        Bridge().transfer(ftp.url("a.csv"), "in/")
    assert Path("in/a.csv").read_bytes() == CSV


def test_a_host_key_is_verified_unless_that_is_turned_off(tmp_path):
    with running_sftp(tmp_path / "sftp") as sftp:
        sftp.put("a.csv", CSV)
        configured(sftp, known_hosts=None)
        with pytest.raises(BridgeError, match=f"is not known. If SHA256:.* ssh-keyscan -p {sftp.port} 127.0.0.1"):
            Bridge().transfer(sftp.url("a.csv"), "in/")
        other = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
        sftp.trust.write_text(f"[127.0.0.1]:{sftp.port} {other}")
        configured(sftp)
        with pytest.raises(BridgeError, match="has changed"):
            Bridge().transfer(sftp.url("a.csv"), "in/")
        configured(sftp, verify=False)
        assert tally(Bridge().transfer(sftp.url("a.csv"), "in/")) == (1, 0, 0)


def test_sftp_logs_in_with_a_key_and_its_passphrase(tmp_path):
    key = asyncssh.generate_private_key("ssh-ed25519")
    key.write_private_key("key", passphrase="open sesame", rounds=1, ignore_few_rounds=True)
    with running_sftp(tmp_path / "sftp", client_key=key.export_public_key().decode()) as sftp:
        sftp.put("a.csv", CSV)
        for changes, message in [
            ({"key_file": "key"}, "passphrase"),
            ({"password": "no"}, "Cannot log in"),
            ({"password": None}, "Cannot log in"),
        ]:
            configured(sftp, **changes)
            with pytest.raises(BridgeError, match=message):
                Bridge().transfer(sftp.url("a.csv"), "in/")
        configured(sftp, key_file="key", password="open sesame")
        assert tally(Bridge().transfer(sftp.url("a.csv"), "in/")) == (1, 0, 0)
