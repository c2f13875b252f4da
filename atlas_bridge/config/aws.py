"""The AWS options that commands and methods take. They beat the environment and the file."""

from typing import NamedTuple


class AwsFlags(NamedTuple):
    region: str | None = None
    endpoint: str | None = None
    profile: str | None = None
    role_arn: str | None = None


NO_FLAGS = AwsFlags()
