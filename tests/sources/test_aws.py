"""Replies that S3 may give and MinIO does not."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import files_at
from atlas_bridge.sources.s3.bucket import Bucket
from atlas_bridge.sources.transfers.s3 import S3Site
from atlas_bridge.sources.transfers.site import Entry, Interrupted


@contextmanager
def serving(answer):
    """`answer(query)` gives the status, headers and body for a GET. No key exists for a HEAD."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(*answer(dict(parse_qsl(urlsplit(self.path).query))))

        def do_HEAD(self):
            self.reply(404, {}, "")

        def reply(self, status, headers, body):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield AwsSettings(endpoint=f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def empty_page_first(query):
    page = "<IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>"
    if "continuation-token" in query:
        keys = [key for key in ("logs-old/1", "logs/1") if key.startswith(query["prefix"])]
        page = "".join(f"<Contents><Key>{key}</Key><Size>1</Size><ETag>a</ETag></Contents>" for key in keys)
    return 200, {}, f"<ListBucketResult>{page}</ListBucketResult>"


def test_an_empty_page_is_not_taken_for_an_empty_folder():
    with serving(empty_page_first) as settings:
        assert [item.name for item in files_at("s3://lake/logs", settings).list()] == ["s3://lake/logs/1"]
        assert S3Site("s3://lake/", settings).stat("logs") == Entry("logs", True)
        assert [Bucket("lake", settings).holds(folder) for folder in ("logs/", "other/")] == [True, False]


def test_a_download_that_fails_its_checksum_is_a_passing_fault():
    replies = iter([(200, {"ETag": "a", "x-amz-checksum-crc32": "AAAAAA=="}, "garbled"), (416, {}, "")])
    with (
        serving(lambda _: next(replies)) as settings,
        files_at("s3://lake/logs/", settings).open("s3://lake/logs/1") as stream,
        pytest.raises(ConnectionError, match="does not match the object's checksum"),
    ):
        stream.read()


def test_a_transfer_waits_for_a_server_that_limits_requests():
    with (
        serving(lambda _: (429, {}, "<Error><Code>TooManyRequests</Code></Error>")) as settings,
        pytest.raises(Interrupted, match="TooManyRequests"),
    ):
        list(S3Site("s3://lake/", settings).read("a.csv"))
