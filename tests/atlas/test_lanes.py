"""Writes that are in flight together."""

import threading
import time
from unittest import mock

import pytest
import requests

from atlas_bridge.atlas import client, lanes, loose_ends, sending
from atlas_bridge.atlas.ledger import Ledger
from tests.atlas.shop import tags
from tests.atlas.test_sending import holds, spoiled

pytestmark = pytest.mark.usefixtures("pauses")
COLUMNS = ("x", "y")


@pytest.fixture
def flights(monkeypatch):
    """The requests of each turn, as the names of the entities that each writes or refers to."""
    turns, together, alone = [], sending.Sender._send_together, sending.Sender._send

    def note(*batches):
        turns.append([{key.name for one in batch for key in (one.entity.key, *one.references)} for batch in batches])

    monkeypatch.setattr(sending.Sender, "_send_together", lambda self, some: note(*some) or together(self, some))
    monkeypatch.setattr(sending.Sender, "_send", lambda self, batch: note(batch) or alone(self, batch))
    monkeypatch.setattr(lanes, "LEAST", 10)
    return turns


def chain(shop, length, start=0):
    for number in range(start, length):
        shop.copy(f"t{number}", f"t{number + 1}", *COLUMNS)


def arrows(shop, length):
    return {(shop.t(f"t{n}.x"), shop.t(f"t{n + 1}.x")) for n in range(length)}


def test_new_entities_go_side_by_side_and_no_two_requests_touch_one(shop, atlas, flights):
    chain(shop, 12)
    assert shop.publish(batch_size=3).created == 2 + 13 * 3 + 12 * 3
    assert max(map(len, flights)) == 4
    assert all(sum(map(len, turn)) == len(set().union(*turn)) for turn in flights)
    assert atlas.arrows("rdbms_column", shop.t("t0.x")) == arrows(shop, 12)
    assert shop.publish(reconcile=True).drift == []


def test_lineage_of_what_may_carry_a_tag_is_drawn_alone_and_last(shop, atlas, flights):
    chain(shop, 1)
    shop.publish()
    shop.tag(atlas.entity("rdbms_column", shop.t("t1.x")))
    chain(shop, 9, start=1)
    flights.clear()
    shop.publish(batch_size=3)
    assert max(map(len, flights)) > 1
    assert [len(turn) for turn in flights if any(shop.t("t1.x") in request for request in turn)] == [1]
    assert shop.t("t1.x") in flights[-1][0]
    assert tags(atlas.entity("rdbms_column", shop.t("t9.x")))


def test_the_setting_keeps_to_one_request(shop, flights):
    chain(shop, 6)
    shop.publish(batch_size=3, parallel_requests=1)
    assert set(map(len, flights)) == {1}


def test_a_rejected_entity_costs_the_other_lanes_nothing(shop, atlas, flights):
    chain(shop, 8)

    def drop_a_mandatory_attribute(entities, forward):
        for entity in holds(entities, shop.t("t4.y")):
            del entity["attributes"]["name"]
        return forward(entities)

    with spoiled(shop, drop_a_mandatory_attribute):
        result = shop.publish(batch_size=4)
    assert (result.rejected, result.waiting) == (1, 2)
    assert atlas.arrows("rdbms_column", shop.t("t0.x")) == arrows(shop, 8)
    assert shop.publish().created == 3


def time_out():
    raise requests.ReadTimeout


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("fault", [lambda: (500, "A lock"), lambda: (429, ""), time_out], ids=["lock", "busy", "slow"])
def test_a_server_that_fails_under_overlap_gets_one_request_at_a_time(shop, atlas, flights, pauses, fault, size):
    chain(shop, 4)
    sizes = []

    def answer(entities, forward):
        sizes.append(len(entities))
        return fault() if len(flights[-1]) > 1 else forward(entities)

    with spoiled(shop, answer):
        result = shop.publish(batch_size=size)
    assert (result.rejected, sum(len(turn) > 1 for turn in flights), pauses) == (0, 1, [])
    assert max(sizes[-4:]) >= min(size, 3)
    assert atlas.arrows("rdbms_column", shop.t("t0.x")) == arrows(shop, 4)


@pytest.mark.parametrize("turns", [1, 3])
def test_all_that_was_answered_is_noted_when_a_publish_is_stopped(shop, flights, turns):
    chain(shop, 12)
    sent, take = [], sending.next_batches

    def take_or_stop(*arguments):
        if sum(len(turn) > 1 for turn in flights) == turns:
            raise KeyboardInterrupt
        sent.extend(batches := take(*arguments))
        return batches

    with mock.patch.object(sending, "next_batches", take_or_stop), pytest.raises(KeyboardInterrupt):
        shop.publish(batch_size=3)
    with mock.patch.object(loose_ends, "_note") as doubted:
        assert shop.publish().unchanged == sum(map(len, sent))
    assert not doubted.called


def test_a_store_that_fails_leaves_no_request_in_flight(shop, atlas, flights):
    chain(shop, 12)
    record, faults, out = Ledger.record, [OSError("disk full")], []

    def slowly(entities, forward):
        out.append(1)
        time.sleep(0.02)
        try:
            return forward(entities)
        finally:
            out.pop()

    def failing(self, notes):
        if faults and sum(len(turn) > 1 for turn in flights) == 2:
            raise faults.pop()
        record(self, notes)

    with spoiled(shop, slowly), mock.patch.object(Ledger, "record", failing), pytest.raises(OSError, match="disk full"):
        shop.publish(batch_size=3)
    assert not out
    shop.publish()
    assert atlas.arrows("rdbms_column", shop.t("t0.x")) == arrows(shop, 12)
    assert shop.publish(reconcile=True).drift == []


def test_requests_in_flight_share_one_login(shop, flights, monkeypatch):
    chain(shop, 6)
    logins, log_in = [], client.header_login
    monkeypatch.setattr(client, "header_login", lambda settings: logins.append(1) or log_in(settings))
    shop.publish(batch_size=3)
    assert (max(map(len, flights)), len(logins)) == (4, 1)


def test_where_no_thread_can_start_all_is_sent_alone(shop, atlas, flights, monkeypatch):
    class Unstartable(threading.Thread):
        def start(self):
            assert self.daemon
            raise RuntimeError("can't create new thread at interpreter shutdown")

    chain(shop, 4)
    monkeypatch.setattr(client, "Thread", Unstartable)
    assert shop.publish(batch_size=3).rejected == 0
    assert atlas.arrows("rdbms_column", shop.t("t0.x")) == arrows(shop, 4)
