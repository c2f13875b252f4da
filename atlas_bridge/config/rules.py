"""The `sensitive` and `rules` sections."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from atlas_bridge.config.values import Section, listed

_RULE_KEYS = {  # by type: the keys that it needs, and those that it may have
    "must_not_reach": (("tag", "datasets"), ("allow",)),
    "max_copies": (("tag", "max"), ("datasets", "allow")),
    "no_cycles": ((), ("datasets",)),
    "must_not_read": (("datasets", "inputs"), ("indirect",)),
    "min_coverage": (("percent",), ("datasets", "of")),
    "owners_required": ((), ("datasets",)),
}


def _pattern(value: str) -> str:
    if not value.removeprefix("!").strip():
        raise ValueError("it is empty. Write a name, or a pattern with *")
    return value.strip()


def _percent(value: Any) -> Any:
    return value.rstrip("% ") if isinstance(value, str) else value


Pattern = Annotated[str, AfterValidator(_pattern)]
Patterns = Annotated[list[Pattern], BeforeValidator(listed), Field(min_length=1)]
Allowed = Literal["transformed", "hashed", "aggregated", "unknown"]


class SensitiveSection(Section):
    tags: Annotated[list[Pattern], BeforeValidator(listed)] = Field(default_factory=list)
    """The tags that mark [sensitive data](sensitive.md), or patterns of them. Every tag of a column, unless set."""
    columns: dict[Pattern, Patterns] = Field(default_factory=dict)
    """For each tag, patterns of the columns that should have it: `PII: ["*email*", "crm.people.name"]`."""


class RuleSection(Section):
    type: Literal["must_not_reach", "max_copies", "no_cycles", "must_not_read", "min_coverage", "owners_required"]
    """`must_not_reach`, `max_copies`, `no_cycles`, `must_not_read`, `min_coverage` or `owners_required`."""
    description: str | None = None
    """Why the [rule](verify.md) exists. It is shown when the rule is broken."""
    datasets: Patterns = Field(default_factory=list)
    """Patterns of the datasets that the rule is about: `mart.*`, `s3://exports/`, `!mart.tmp_*`. All, unless set."""
    tag: Pattern | None = None
    """A tag in Atlas, or one under `sensitive.columns`."""
    allow: Annotated[list[Allowed], BeforeValidator(listed)] = Field(default_factory=list)
    """Copies that do not count: `transformed`, `hashed`, `aggregated`; `unknown` where column lineage is missing."""
    max: int | None = Field(default=None, ge=0)
    """How many other datasets may hold the values of one origin."""
    inputs: Patterns = Field(default_factory=list)
    """Patterns of what the `datasets` must not read."""
    indirect: bool = False
    """Also forbid reading them by way of other datasets."""
    percent: Annotated[float, BeforeValidator(_percent), Field(ge=0, le=100)] | None = None
    """The least share that must have lineage."""
    of: Literal["datasets", "columns"] = "datasets"
    """What is counted for `percent`: `datasets` or `columns`."""
    may_match_nothing: bool = False
    """Pass although a pattern or the tag matches nothing, as for a bucket that nothing should ever write."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        needed, optional = _RULE_KEYS[self.type]
        if missing := [key for key in needed if key not in self.model_fields_set]:
            raise ValueError(f"a rule of type {self.type} needs `{missing[0]}`. Add it")
        if others := sorted(self.model_fields_set - {"type", "description", "may_match_nothing", *needed, *optional}):
            raise ValueError(f"a rule of type {self.type} takes no `{others[0]}`. Remove it")
        return self
