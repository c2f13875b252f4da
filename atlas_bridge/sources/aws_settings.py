"""How to reach AWS. It stands apart from the clients, as boto3 is slow to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AwsSettings:
    """What is None is left to boto3's usual search."""

    region: str | None = None
    endpoint: str | None = None
    profile: str | None = None
    role_arn: str | None = None
    external_id: str | None = None
