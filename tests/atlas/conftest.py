import pytest

from atlas_bridge.atlas import client
from atlas_bridge.store import Store
from tests.atlas.shop import Shop
from tests.atlas_double.server import AtlasDouble


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "store", "write") as opened:
        yield opened


@pytest.fixture
def shop(atlas, atlas_proxy, store):
    """Publishes through `atlas_proxy`. What a test does as somebody else goes past it."""
    return Shop(atlas, store, atlas_proxy.url)


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses, which are not waited for."""
    taken = []
    monkeypatch.setattr(client, "sleep", taken.append)
    return taken


@pytest.fixture
def fresh_atlas_double():
    """For a `Gateway` to stand before."""
    return AtlasDouble()
