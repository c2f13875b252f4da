import pytest

from tests.proof.installation import own_keys, rigged


@pytest.fixture(scope="module")
def rig(atlas, minio, tmp_path_factory):
    with own_keys(), rigged(atlas, minio, tmp_path_factory.mktemp("proof")) as made:  # before `isolated` has run
        yield made
