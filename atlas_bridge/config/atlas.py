"""The `atlas` section: where to publish, and how to log in."""

from typing import Literal

from pydantic import Field

from atlas_bridge.config.values import File, Name, Section


class AtlasSection(Section):
    url: str | None = None
    """Where to publish, such as `http://localhost:21000`. `ATLAS_URL`, `--atlas`."""
    user: str | None = None
    """`ATLAS_USER`."""
    password: str | None = Field(default=None, repr=False)
    """Write `${ATLAS_PASSWORD}`, or only set that variable."""
    token: str | None = Field(default=None, repr=False)
    """A bearer token, in place of user and password. `ATLAS_TOKEN`."""
    ca_bundle: File | None = None
    """The certificates of a private CA."""
    timeout: float = Field(default=60, gt=0, le=86_400)
    """Seconds to wait for a reply."""
    batch_size: int = Field(default=25, gt=0)
    """Entities in one request."""
    namespace: Name = "primary"
    """What follows `@` in the names of paths: the Hive hook's `atlas.metadata.namespace`."""
    s3_scheme: Literal["s3", "s3a"] = "s3"
    """How S3 paths start in Atlas. Use the scheme of your Hive tables' locations."""
