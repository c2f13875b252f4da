import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge import Bridge
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.store import Store
from tests.atlas.gateway import SECRET, Gateway, connect, failure, works

pytestmark = pytest.mark.usefixtures("pauses")
A, B, C = (f"http://127.0.0.1:{port}" for port in (1, 2, 3))


@pytest.fixture
def pair(fresh_atlas_double):
    with Gateway(fresh_atlas_double) as first, Gateway(fresh_atlas_double) as second:
        second.state, second.active = "PASSIVE", first.url
        yield first, second


def fail_over(old, new, named):
    old.state, old.active, new.state = "PASSIVE", named, "ACTIVE"


def test_the_active_server_is_found_past_dead_silent_and_passive_ones(pair):
    active, passive = pair
    with socket.socket() as dead, socket.create_server(("127.0.0.1", 0)) as silent:
        dead.bind(("127.0.0.1", 0))
        others = [f"http://127.0.0.1:{server.getsockname()[1]}" for server in (dead, silent)]
        with connect(", ".join([*others, passive.url, active.url]), token=SECRET, timeout=2) as client:
            assert client.version()
            assert client.server == active.url
    assert passive.logins == []


@pytest.mark.parametrize("sign", ["redirect", "another name", "503"])
def test_a_write_goes_on_after_a_fail_over(pair, fresh_atlas_double, sign):
    first, second = pair
    entity = {"typeName": "DataSet", "attributes": {"qualifiedName": "a", "name": "a"}}
    with Gateway(fresh_atlas_double) as unlisted, connect(f"{first.url},{second.url}", token=SECRET) as client:
        assert works(client)
        fail_over(first, second, {"redirect": second.url, "another name": unlisted.url, "503": None}[sign])
        assert len(client.call("POST", "/v2/entity/bulk", {"entities": [entity]})["mutatedEntities"]["CREATE"]) == 1
    assert (second.logins, unlisted.logins) == ([f"Bearer {SECRET}"], [])


def test_a_server_that_is_becoming_active_is_waited_for(pair, monkeypatch):
    first, second = pair
    first.state, second.active = "BECOMING_ACTIVE", None
    monkeypatch.setattr("atlas_bridge.atlas.client.sleep", lambda seconds: setattr(first, "state", "ACTIVE"))
    with connect(f"{first.url},{second.url}") as client:
        assert works(client)
        assert client.server == first.url


def test_gateways_that_tell_no_state_are_tried_in_turn(fresh_atlas_double):
    with (
        Gateway(fresh_atlas_double, bool, prefix="/knox") as first,
        Gateway(fresh_atlas_double, bool, prefix="/knox") as second,
    ):
        first.state = "PASSIVE"
        with connect(f"{first.url}/knox,{second.url}/knox", token=SECRET) as client:
            assert works(client)
            assert client.server == f"{second.url}/knox"


def test_with_no_active_server_the_list_is_named(pair):
    first, second = pair
    first.state, first.active = "PASSIVE", second.url
    message = failure(f"{first.url},{second.url}", token=SECRET)
    assert f"try again later. The servers listed are {first.url}, {second.url}." in message


def test_an_unlisted_active_server_gets_nothing(pair):
    active, passive = pair
    assert "list all the servers in atlas.url" in failure(passive.url, token=SECRET)
    assert active.logins == []


def test_a_list_is_kept_in_one_spelling():
    assert AtlasSettings(f" {A}/ ,{B}/api/atlas/v2,, {A},").servers == [A, B]
    assert "not a URL" in failure(f"{A},127.0.0.1:2")


def test_nothing_is_sent_again_as_the_list_changes(pair, tmp_path):
    first, second = pair
    (tmp_path / "lineage.yml").write_text("datasets:\n  - name: s3://landing/orders/\n")
    assert Bridge(atlas=first.url).publish("lineage.yml").exit_status() == 0
    with Store.open(tmp_path / ".atlas-bridge", "read") as store:
        notes = store.ledger(first.url).load()
    assert notes
    fail_over(first, second, second.url)
    sent = []
    answer = second.double.answer
    second.double.answer = lambda request: sent.append(request) or answer(request)
    for url in (f"{second.url},{first.url}", f"{first.url},{second.url}", second.url):
        assert Bridge(atlas=url).publish().exit_status() == 0
    assert {request.method for request in sent} == {"GET"}
    # Only the check of the latest writes reads entities.
    assert all("/entity/bulk?guid=" in request.target for request in sent if "/entity/" in request.target)


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.permutations([A, B, C]), st.sampled_from([A, B, C]), st.sampled_from([A, B, C]))
def test_servers_listed_together_share_the_ledger_that_one_had(tmp_path_factory, order, before, after):
    with Store.open(tmp_path_factory.mktemp("store"), "write") as store:
        store.ledger(before).save({"entity": "note"})
        store.ledger(f"{before} annotations").save({"tag": "note"})
        for url in (",".join(order), after):
            assert store.ledger(url).load() == {"entity": "note"}
            assert store.ledger(f"{url} annotations").load() == {"tag": "note"}
        assert store.ledger("http://127.0.0.1:4").load() == {}


def test_of_two_ledgers_the_last_written_is_kept(store):
    store.ledger(A).save({"entity": "old"})
    store.ledger(B).save({"entity": "new"})
    assert store.ledger(f"{A},{B}").load() == store.ledger(A).load() == {"entity": "new"}
