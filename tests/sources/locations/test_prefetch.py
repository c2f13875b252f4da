import io
import threading

import pytest
from botocore.client import BaseClient

from atlas_bridge import Bridge
from atlas_bridge.sources.locations import prefetch
from atlas_bridge.sources.locations.base import Listed
from tests.logs import line


class Remote:
    prefetch = True

    def __init__(self, contents, together=1):
        self.contents, self.opened = contents, []
        self._meeting = threading.Barrier(together)

    def listed(self):
        return [Listed(name, "1", len(data or b"")) for name, data in self.contents.items()]

    def open(self, name):
        self.opened.append(name)
        self._meeting.wait(60)
        if self.contents[name] is None:
            raise OSError("access denied")
        return io.BytesIO(self.contents[name])


def read(opener):
    with opener() as stream:
        return stream.read()


def test_objects_are_fetched_side_by_side_and_given_in_order():
    files = Remote({str(number): b"%d" % number for number in range(40)}, together=4)
    got = [(item.name, read(opener)) for item, opener in prefetch.prefetched(files, files.listed())]
    assert got == list(files.contents.items())


def test_a_fault_is_raised_in_its_objects_turn():
    files = Remote({"a": b"1", "b": None, "c": b"3"})
    items = prefetch.prefetched(files, files.listed())
    assert read(next(items)[1]) == b"1"
    with pytest.raises(OSError, match="access denied"):
        read(next(items)[1])
    assert read(next(items)[1]) == b"3"


def test_large_objects_are_streamed_even_if_they_grew_after_the_listing(monkeypatch):
    monkeypatch.setattr(prefetch, "_LARGEST", 4)
    files = Remote({"grew": b"1", "large": b"123456"})
    listed = files.listed()
    files.contents["grew"] = b"123456789"
    assert [read(opener) for _, opener in prefetch.prefetched(files, listed)] == [b"123456789", b"123456"]
    assert files.opened.count("large") == 1


def test_a_run_with_nothing_new_only_lists(bucket, monkeypatch):
    for number in range(20):
        bucket.put(f"logs/{number}", line("insert into b (x) select x from a", str(number)))
    Bridge().mine(bucket.url("logs/"), dialect="snowflake", connection="wh")
    asked, call = [], BaseClient._make_api_call
    monkeypatch.setattr(BaseClient, "_make_api_call", lambda *given: asked.append(given[1]) or call(*given))
    Bridge().mine(bucket.url("logs/"), dialect="snowflake", connection="wh")
    assert set(asked) == {"ListObjectsV2"}
