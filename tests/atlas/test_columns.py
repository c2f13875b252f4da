import time
from dataclasses import replace

import pytest

from atlas_bridge.atlas import columns
from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.model.graph import Column, Dataset, DatasetKind


def known(shop, count, connection=None, **settings):
    """Waits until search, which trails writes, shows that many tables."""
    settings = replace(shop.settings, **settings)
    with AtlasClient(settings) as client:
        for _ in range(120):
            found = {one.name: one for one in columns.known_tables(client, settings, connection or shop.name)}
            if len(found) >= count:
                break
            time.sleep(0.5)
    assert len(found) == count
    return found


def test_relational_tables_are_never_ordered_and_complete_only_if_somebody_listed_their_columns(shop, monkeypatch):
    monkeypatch.setattr(columns, "_PAGE", 2)
    t = shop.t
    shop.foreign_table("theirs", "ID name")
    shop.foreign_table("extended", "id")
    shop.describe(t("listed"), 'z:int "Mixed":text', DatasetKind.VIEW)
    shop.describe(t("shrunk"), "id dropped")
    shop.describe(f"{t('elsewhere')}2", "id")
    shop.describe(t("empty"))
    shop.copy("extended", "seen", "guess")
    shop.publish()
    shop.describe(t("shrunk"), "id")
    shop.publish()

    found = known(shop, 5)

    listed = (Column('"Mixed"', "text"), Column("z", "int"))
    assert found[t("listed")] == Dataset(t("listed"), DatasetKind.VIEW, listed, complete=True)
    assert found[t("theirs")].columns == (Column("id", "TEXT"), Column("name", "TEXT"))
    assert {name for name, table in found.items() if table.complete} == {t("listed"), t("theirs")}
    assert not any(table.ordered for table in found.values())


@pytest.mark.parametrize("scrubbed", [{"attributes": {}}, {}])
def test_a_table_that_the_user_may_not_read_is_passed_over(shop, monkeypatch, scrubbed):
    call = AtlasClient.call

    def with_a_hidden_hit(client, method, path, *arguments, **options):
        reply = call(client, method, path, *arguments, **options)
        if path == "/v2/search/basic":
            reply.setdefault("entities", []).append({"typeName": "rdbms_table", "guid": "-1", **scrubbed})
        return reply

    shop.foreign_table("theirs", "id")
    monkeypatch.setattr(AtlasClient, "call", with_a_hidden_hit)
    assert list(known(shop, 1)) == [shop.t("theirs")]


def test_a_table_becomes_complete_once_its_columns_are_described(shop):
    shop.copy("a", "b", "id")
    shop.publish()
    shop.describe(shop.t("a"), "id name")
    shop.publish()
    assert {name: table.complete for name, table in known(shop, 2).items()} == {shop.t("a"): True, shop.t("b"): False}


def test_hive_tables_have_positions_with_partition_keys_last(shop, atlas):
    glue = f"glue-{shop.name}:1"
    hive = {glue: shop.name}
    shop.hook_table("hooked", "z a gone", "dt")
    shop.delete(atlas.entity("hive_column", f"sales.hooked.gone@{shop.name}"))
    shop.describe(f"sales.ours@{glue}", "z:int a dt:date", partitions=("dt",))
    shop.describe(f"sales.unordered@{glue}", "z a", ordered=False)
    shop.describe(f"sales.seen@{glue}", "z", complete=False)
    shop.describe(f"sales.taken@{glue}", "a", complete=False)
    shop.describe(f"other.sales.far@{glue}", "a", complete=False)
    shop.publish(hive=hive)
    shop.hook_table("taken", "z a", "dt")

    found = {name.removesuffix(f"@{glue}"): table for name, table in known(shop, 6, glue, hive=hive).items()}

    for name in ("sales.hooked", "sales.ours", "sales.taken"):
        table = found[name]
        assert [column.name for column in table.columns] == ["z", "a", "dt"]
        assert (table.complete, table.ordered, table.partitions) == (True, True, ("dt",))
    assert [column.type for column in found["sales.ours"].columns] == ["int", None, "date"]
    assert (found["sales.unordered"].complete, found["sales.unordered"].ordered) == (True, False)
    assert (found["sales.seen"].complete, found["sales.seen"].ordered) == (False, False)
