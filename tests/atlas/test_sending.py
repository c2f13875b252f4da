"""Faults on the way to Atlas. `responses` spoils chosen bulk requests, and hands the others on to the server."""

import json
from contextlib import contextmanager

import pytest
import requests
import responses
import urllib3

from atlas_bridge.model.errors import BridgeError
from tests.atlas.shop import RUN

pytestmark = pytest.mark.usefixtures("pauses")


@contextmanager
def spoiled(shop, spoil):
    """`spoil(entities, forward)` returns (status, body), or raises a transport fault."""

    def forward(request, entities):
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type")}
        reply = urllib3.request("POST", request.url, json={"entities": entities}, headers=headers, timeout=120)
        return reply.status, reply.data

    def answer(request):
        status, body = spoil(json.loads(request.body)["entities"], lambda entities: forward(request, entities))
        return status, {}, body

    with responses.RequestsMock() as mock:
        mock.add_passthru(shop.settings.url)
        mock.add_callback("POST", f"{shop.settings.url}/api/atlas/v2/entity/bulk", answer)
        yield


def holds(entities, name):
    return [entity for entity in entities if entity["attributes"]["qualifiedName"] == name]


def test_a_rejected_entity_is_reported_and_only_what_depends_on_it_waits(shop, atlas):
    t = shop.t
    shop.copy("a", "b", "good", "bad")

    def drop_a_mandatory_attribute(entities, forward):
        for entity in holds(entities, t("a.bad")):
            del entity["attributes"]["name"]
        return forward(entities)

    with spoiled(shop, drop_a_mandatory_attribute):
        result = shop.publish()

    assert (result.created, result.rejected, result.waiting, result.unchanged) == (9, 1, 1, 0)
    ((problem,),) = [group.samples for group in shop.problems]
    assert (problem.code, problem.where, problem.error) == ("entity-rejected", f"rdbms_column {t('a.bad')}", True)
    assert "mandatory attribute" in problem.message
    assert atlas.arrows("rdbms_column", t("b.good")) == {(t("a.good"), t("b.good"))}
    assert shop.publish().created == 2
    assert atlas.arrows("rdbms_column", t("b.bad")) == {(t("a.bad"), t("b.bad"))}


def test_old_lineage_stays_while_what_replaces_it_is_rejected(shop, atlas):
    old = shop.copy("old", "b")
    shop.publish()
    shop.take_back(old)
    shop.copy("new", "b")

    with spoiled(shop, lambda sent, forward: (500, "An error") if holds(sent, shop.t("new")) else forward(sent)):
        result = shop.publish()

    assert (result.rejected, result.waiting, result.withdrawn) == (1, 1, 0)
    assert atlas.arrows("rdbms_table", shop.t("b")) == {(shop.t("old"), shop.t("b"))}


def test_a_name_too_long_to_look_up_is_rejected_alone(shop):
    shop.copy("a", "b", "id", "x" * 20_000)
    result = shop.publish()
    assert (result.created, result.rejected, result.waiting) == (8, 2, 1)


def test_replies_lost_after_the_commit_double_nothing(shop, atlas):
    shop.copy("a", "b", "id")
    calls = []

    def lose_every_other_reply(entities, forward):
        calls.append(forward(entities))
        if len(calls) % 2:
            raise requests.ConnectionError
        return calls[-1]

    with spoiled(shop, lose_every_other_reply):
        assert shop.publish(batch_size=3).created == 8

    for type_name, name in (("rdbms_table", "b"), ("rdbms_column", "b.id")):
        assert len(atlas.entity(type_name, shop.t(name))["relationshipAttributes"]["outputFromProcesses"]) == 1


def test_a_time_out_halves_the_batches(shop):
    shop.copy("a", "b", *"stuvwxyz")
    sizes = []

    def slow_when_large(entities, forward):
        sizes.append(len(entities))
        if len(entities) > 5:
            raise requests.ReadTimeout
        return forward(entities)

    with spoiled(shop, slow_when_large):
        assert shop.publish(batch_size=10).created == 29
    assert sizes == [10, 5, 5, 5, 5, 5, 4]


def test_an_outage_keeps_what_was_accepted(shop, atlas):
    shop.copy("a", "b", "id")
    calls = []

    def down_after_one_batch(entities, forward):
        calls.append(entities)
        return forward(entities) if len(calls) == 1 else (503, "")

    with spoiled(shop, down_after_one_batch), pytest.raises(BridgeError, match="not available"):
        shop.publish(batch_size=5)

    result = shop.publish()
    assert (result.created, result.unchanged) == (3, 5)
    assert atlas.arrows("rdbms_column", shop.t("b.id")) == {(shop.t("a.id"), shop.t("b.id"))}


def test_a_server_that_fails_every_write_is_given_up_on(shop):
    for number in range(30):
        shop.describe(f"gs://{shop.name}/{number}/")
    with spoiled(shop, lambda *_: (500, "An error")), pytest.raises(BridgeError, match=r"application\.log"):
        shop.publish()


def test_a_new_run_sends_only_what_changed(shop):
    shop.copy("a", "b", "id")
    shop.publish()
    shop.copy("a", "b", "id", run=RUN._replace(started=RUN.started + 1, user="other"))
    sent = []

    with spoiled(shop, lambda entities, forward: sent.extend(entities) or forward(entities)):
        shop.publish()

    assert [(set(entity["attributes"]), entity["relationshipAttributes"]) for entity in sent] == [
        ({"qualifiedName", "name", "lastRunTime", "lastRunUser"}, {})
    ]
    (process,) = shop.writers("rdbms_table", shop.t("b"))
    assert [process["attributes"][name] for name in ("queryText", "lastRunUser")] == ["insert ?", "other"]
