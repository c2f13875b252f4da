"""How much of a value one column edge lets through. A doubt is settled towards the more exposing form."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from atlas_bridge.analysis.name_patterns import plain
from atlas_bridge.model.graph import ARROW_KINDS, EdgeKind


class Form(IntEnum):
    """The most exposing first. So a path has the greatest form of its steps, and a column the least of its paths."""

    VERBATIM = 0
    TRANSFORMED = 1
    HASHED = 2
    AGGREGATED = 3

    def __str__(self) -> str:
        return self.name.lower()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.replace("_", "").split())


_HASHES = _words(
    "md5 md5_hex md5_binary md5_digest md5_number md5_number_lower64 md5_number_upper64 sha sha1 sha2 sha224 sha256 "
    "sha384 sha512 sha1_hex sha2_hex sha1_binary sha2_binary sha1_digest sha2_digest func_sha1 hash hashbytes hmac "
    "hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512 digest standard_hash ora_hash xxhash32 xxhash64 murmur3 murmur3_hash "
    "murmur3_32_hash farm_fingerprint farmfingerprint64 fnv_hash cityhash64 siphash64 siphash128 mask_hash"
)
_SUMMARIES = _words(
    "count count_if count_big sum try_sum avg try_avg average mean stddev stddev_pop stddev_samp variance var_pop "
    "var_samp corr covar_pop covar_samp approx_count_distinct approx_distinct hll bool_and bool_or logical_and "
    "logical_or hash_agg checksum_agg"
)
# These aggregates hand back the values themselves, as do those named like `array_agg`.
_KEEPERS = _words(
    "min max min_by max_by arg_min arg_max any any_value arbitrary first last mode stats_mode list collect "
    "collect_list collect_set group_concat wm_concat group_array group_uniq_array histogram map_union approx_top_k "
    "approx_most_frequent pivot_first median approx_median percentile percentile_disc percentile_cont "
    "percentile_approx approx_percentile quantile quantile_disc approx_quantile approx_quantiles approx_top_count "
    "approx_top_sum top_k any_last first_value last_value nth_value"
)
_BRANCHES = _words("union intersect merge values conflict duplicate unpivot stack using natural recursive ;")
_ROW_CLAUSES = _words("where on by having qualify insert into create")
_VALUE_CLAUSES = _words("select set update values from join using returning lateral")
_NO_COLUMNS = _words("as case when then else end null and or not is distinct true false over partition order filter")
_NO_ALIASES = _VALUE_CLAUSES | _ROW_CLAUSES | _words("with all union except intersect apply tablesample sample pivot")
_AFTER_STAR = _words("from into except exclude replace rename ilike apply , ) ;") | {""}
_TOKENS = re.compile(r"""'(?:[^']|'')*'|--[^\n]*|"(?:[^"]|"")*"|`[^`]*`|\.\.\.|::|[\w$]+|\S""")
_MAX_TEXT = 30_000  # a statement that is this long was cut


class Reading(NamedTuple):
    """What the words of an expression or a statement tell, in any dialect."""

    uses: dict[str, Form]  # the most exposing use of each name's value; "*" stands for all columns
    names: frozenset[str]  # also those that only choose rows
    chooses: bool  # it lists the columns that it takes, as CLONE or RENAME does not
    hides: bool  # it hashes or sums something
    whole: bool  # it was not cut short
    keeps_values: bool  # it has an aggregate that hands back values
    branches: bool  # several expressions may fill one column

    def form_of(self, column: str | None) -> Form:
        """The most exposing use of a column, or of any."""
        names = self.uses if column is None else self.uses.keys() & {column, "*"}
        return min(map(self.uses.__getitem__, names)) if names and self.whole else Form.TRANSFORMED


def form_of(
    column: str, kind: str, expression: str | None, statement: Callable[[], str | None], *, inlined: bool = False
) -> Form | None:
    """None if the edge carries no value. An `inlined` expression is written in terms of stored columns only."""
    if kind not in ARROW_KINDS:
        return None
    if kind == EdgeKind.IDENTITY:
        return Form.VERBATIM
    made = read(expression or "", inlined)
    if not made.hides and kind != EdgeKind.AGGREGATION:
        return Form.TRANSFORMED
    if inlined:
        shown, keeps_values = made.form_of(plain(column)), made.keeps_values or not made.whole
    else:
        # The expression is only the last step, of only the first branch. The statement has the rest.
        text = read(statement() or "")
        shown = made.form_of(None) if text.whole and not text.branches else Form.TRANSFORMED
        shown = max(shown, text.form_of(plain(column))) if made.hides else shown
        keeps_values = made.keeps_values or text.keeps_values
    return Form.AGGREGATED if kind == EdgeKind.AGGREGATION and not keeps_values else shown


@lru_cache(maxsize=1024)
def read(text: str, inlined: bool = False) -> Reading:
    tokens = [token for token in _TOKENS.findall(text.lower().strip().rstrip(";")) if token[:2] != "--"]
    uses: dict[str, Form] = {}
    names = set()
    for name, form in _mentions(tokens, inlined):
        names.add(name)
        if form is not None:
            uses[name] = min(form, uses.get(name, form))
    called = {name.replace("_", "") for name, after in pairwise(tokens) if after == "("}
    gathers = any(name.endswith("agg") for name in called - _SUMMARIES)
    return Reading(
        uses,
        frozenset(names),
        chooses=not {"select", "update", "delete", "values"}.isdisjoint(tokens),
        hides=not called.isdisjoint(_HASHES | _SUMMARIES),
        whole="..." not in tokens[-1:] and len(text) < _MAX_TEXT,
        keeps_values=gathers or not called.isdisjoint(_KEEPERS),
        branches=not _BRANCHES.isdisjoint(tokens),
    )


def _mentions(tokens: list[str], inlined: bool) -> Iterator[tuple[str, Form | None]]:
    """Each name with the form that the calls around it give its value, or None if the value goes nowhere."""
    tokens = ["", "", *tokens, "", "", ""]
    outer: list[tuple[Form, str]] = []
    form, clause = Form.TRANSFORMED, "select"
    for at in range(2, len(tokens) - 3):
        before, token, after = tokens[at - 1 : at + 2]
        if token == "(":
            if clause in ("from", "join") and _is_alias_list(tokens, at):
                yield "*", form
            outer.append((form, clause))
            form = max(form, _call(tokens, at - 1))
            clause = "where" if inlined and before in ("isnull", "isnotnull") else clause
        elif token == ")":
            form, clause = outer.pop() if outer else (form, clause)
        elif token == "*":
            if after in _AFTER_STAR and tokens[at - 2 : at] not in (["count", "("], ["count_big", "("]):
                yield "*", form
        elif token == "," and clause == "on" and not (outer and outer[-1][1] == "on"):
            clause = "from"
        elif not inlined and before not in (".", "distinct") and token in _ROW_CLAUSES | _VALUE_CLAUSES:
            clause = token
        elif _is_name(before, token, after):
            yield plain(token), None if clause in _ROW_CLAUSES or _is_unused(tokens, at, clause) else form


def _is_name(before: str, token: str, after: str) -> bool:
    if after == "(" or before in ("as", "::") or (token in _NO_COLUMNS and before != "."):
        return False
    return token[0].isalpha() or token[0] in '_$"`'


def _is_alias_list(tokens: list[str], at: int) -> bool:
    """As in `people p(a, b)`, which gives a table's columns names that the rest of the statement hides."""
    table, alias = tokens[at - 3 if tokens[at - 2] == "as" else at - 2], tokens[at - 1]
    return all(_is_name("", word, "") and word not in _NO_ALIASES for word in (table or ",", alias))


def _call(tokens: list[str], at: int) -> Form:
    name = tokens[at].replace("_", "")
    if tokens[at - 1] == "." and tokens[at - 2] not in ("pg_catalog", "dbms_crypto"):
        return Form.TRANSFORMED  # somebody's own function
    return Form.HASHED if name in _HASHES else Form.AGGREGATED if name in _SUMMARIES else Form.TRANSFORMED


def _is_unused(tokens: list[str], at: int, clause: str) -> bool:
    """Whether a name is only tested for NULL, or assigned to."""
    first = last = at
    while tokens[last + 1] == ".":
        last += 2
    while tokens[first - 1] == ".":
        first -= 2
    if tokens[last + 1] == "=":
        return clause == "set" and tokens[first - 1] in ("set", ",")
    return tokens[last + 1 : last + 3] == ["is", "null"] or tokens[last + 1 : last + 4] == ["is", "not", "null"]
