"""Finds credentials: by the name that they are given, by the function that takes them, and by their own look."""

import re
from bisect import bisect_right

from atlas_bridge.sql.text.lexer import TokenKind
from atlas_bridge.sql.text.roles import Reading, Role
from atlas_bridge.sql.text.syntax import words

# These are matched against lower-case text.
_NAME = (
    r"pass(?:word|wd|phrase|code)|pwd|secret|credential|token|signature|authorization|identified|jaas|jdbc"
    r"|(?:access|api|app|private|account|master|symmetric|encryption|shared|auth|aws|license|sse|ssl)[_. -]?key"
    r"|key_?id|conn(?:ection|ect|info|str|_str)|crypt(?!o)|pgp_|hmac|dblink|openrowset|opendatasource"
    r"|sp_add\w{0,9}login|table_import_from_s3|sas(?<![a-z]sas)(?![a-z])|pass(?<![a-z]pass)(?![a-z])"
)
_NAMES = re.compile(rf"{_NAME}|logon\b|program(?=\s{{0,20}}e?['$])")
_LOOKS = (
    r"private key-|jdbc:|bearer [\w.~+/-]{8}|[?&]sig=|\b(?:akia|asia)[a-z0-9]{16}\b"
    r"|://[^\s/@:]{0,200}+(?::(?!\d++(?:[/?;'\"]|\Z))|@)"
)
_HOLDS_ONE = re.compile(
    rf"(?:{_NAME})[\w.-]{{0,80}}+(?:[\\'\"]{{0,4}}\s{{0,20}}[=:(]|\s{{1,20}}(?:(?:as|to)\s{{1,20}})?[\\$en]?['\"$])"
    rf"|identified\s++(?:by|with)|{_LOOKS}"
)
_MENTIONS_ONE = re.compile(f"{_NAME}|{_LOOKS}")
_URL = re.compile(r"(?:jdbc:)?[\w+-]++://", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=://)(?:[^/@:]{0,200}+:(?!\d++(?:/|\Z))(?:.{0,500}@|.*)|[^/]{0,500}@)", re.DOTALL)
_CONTAINER = re.compile(r"(?:abfs|wasb)s?://[\w$-]++@", re.IGNORECASE)
_PARAMETERS = re.compile(r"[?;&][\w.%-]{1,80}=.*", re.DOTALL)
_ASSIGNMENTS = words("= := => : <> != LIKE IN IS DEFAULT || +")
_BEFORE_UNQUOTED = words("USER ROLE LOGIN DATABASE SERVER STAGE TBLPROPERTIES SERDEPROPERTIES PROPERTIES OPTIONS")
_AFTER_KEYWORD = words("( AND OR FROM WHERE AS THEN ELSE END WHEN GROUP ORDER LIMIT UNION ON JOIN IN IS LIKE TO INTO")
# ClickHouse's table functions and engines take a login by position. These are the first places that it can have.
_FIRST_LOGIN_ARGUMENT = {
    **dict.fromkeys(words("S3 S3QUEUE GCS OSS COSN ICEBERG ICEBERGS3 DELTALAKE HUDI"), 1),
    **dict.fromkeys(words("S3CLUSTER REMOTE REMOTESECURE REDIS MATERIALIZEDMYSQL MATERIALIZEDPOSTGRESQL"), 2),
    **dict.fromkeys(words("MYSQL POSTGRESQL MONGODB AZUREBLOBSTORAGE AZUREBLOBSTORAGECLUSTER AZUREQUEUE"), 3),
}
_TYPE_LENGTH = 7  # tokens from a variable's name to its value, as in `key NUMERIC(9, 0) := `


def holds_credential(text: str) -> bool:
    """Whether a string or a quoted name has a credential somewhere in it."""
    return bool(_HOLDS_ONE.search(text.lower()))


def mentions_credential(text: str) -> bool:
    """The wider test, for comments: prose has no syntax to go by."""
    return bool(_MENTIONS_ONE.search(text.lower()))


def clean_location(url: str) -> str:
    """A location without its login and its parameters, which may be a signature. Empty if they cannot be told apart."""
    url = _PARAMETERS.sub("", url if _CONTAINER.match(url) else _LOGIN.sub("", url))
    is_plain = _URL.match(url) or url.startswith(("/", "@")) or not holds_credential(url)
    return url if is_plain else ""


def find_credentials(reading: Reading) -> set[int]:
    """The indexes of the tokens that are given as credentials."""
    lowered = reading.sql.lower()
    if len(lowered) != len(reading.sql):  # a few letters grow, which would move the offsets
        lowered = "".join(letter.lower()[0] for letter in reading.sql)
    offsets = [match.end() - 1 for match in _NAMES.finditer(lowered)]
    positional = _positional_logins(reading) if reading.dialect in ("clickhouse", "generic") else set()
    if not offsets:
        return positional
    starts = [token.start for token in reading.tokens]
    finder = _Finder(reading)
    for offset in offsets:
        index = bisect_right(starts, offset) - 1
        if index >= 0 and offset < reading.tokens[index].end:
            finder.follow(index)
    return finder.found | positional


def _positional_logins(reading: Reading) -> set[int]:
    return {
        index for index, (owner, place) in reading.calls.items() if place >= _FIRST_LOGIN_ARGUMENT.get(owner, place + 1)
    }


def find_stray_quote(reading: Reading) -> int | None:
    """The first string that seems to end too early, as in 'O'Brien'. From there on, data may pass for words."""
    tokens = reading.tokens
    is_unbalanced = bool(tokens) and tokens[-1].unterminated
    for index in reading.roles:
        if reading.keys[index] == "'" and index + 1 < len(tokens) and tokens[index].end == tokens[index + 1].start:
            following = tokens[index + 1]
            if following.kind is TokenKind.SYMBOL:
                if is_unbalanced and following.text not in (",", ")", "]", ";", "::", "||", "="):
                    return index
            elif following.key not in _AFTER_KEYWORD and following.text[0] != "@":
                return index
    return None


class _Finder:
    """Goes from each telling name to its value. No stretch of tokens is walked twice, so the time stays linear."""

    def __init__(self, reading: Reading) -> None:
        self.found: set[int] = set()
        self._reading, self._tokens, self._keys = reading, reading.tokens, reading.keys
        self._done = -1  # the last token that was dealt with
        self._statement = 0  # where the current statement starts
        self._surveyed = 0
        self._allows_unquoted = self._is_query = False

    def follow(self, index: int) -> None:
        if index <= self._done or self._reading.roles.get(index) in (Role.SQL, Role.LOCATION, Role.NAME):
            return
        self._survey(index)
        keys, start = self._keys, index
        while keys[index + 1] in (".", "-") and self._is_joined(index + 1) and self._is_joined(index + 2):
            index += 2
        self._done = index
        name, head, after = keys[start], keys[self._statement], keys[index + 1]
        if name == "IDENTIFIED":
            self._take_passwords(index + 1)
        elif name == "JDBC" and after == ":":
            self._take_statement(start, everything=True)
        elif name in ("CONNECT", "LOGON") and (start == self._statement or (name, keys[start - 1]) == ("LOGON", ".")):
            self._take_statement(start + 1, everything=True)
        elif head in ("INSERT", "REPLACE") and not self._is_query and keys[start] != "'" and after in (",", ")"):
            self._take_rows(index)
        elif head == "SET" and after in ("=", "TO") and keys[index + 2] != "'" and self._is_setting(start, index):
            self._take_statement(index + 2, everything=True)
        elif name.startswith("SP_") or (name in ("PASSWORD", "SECRET") and keys[start - 1] in ("CREATE", "SET")):
            self._take_value(index)
            if not self._is_query:
                self._take_statement(index + 1)
        else:
            self._take_value(index)

    def _survey(self, end: int) -> None:
        for index in range(self._surveyed, end):
            key = self._keys[index]
            if key in (";", "BEGIN"):
                self._statement, self._allows_unquoted, self._is_query = index + 1, False, False
            elif key in ("SELECT", "UPDATE", "WHERE"):
                self._allows_unquoted, self._is_query = False, True
            elif key in _BEFORE_UNQUOTED and not self._is_query:
                self._allows_unquoted = True
        self._surveyed = end

    def _is_joined(self, index: int) -> bool:
        return index < len(self._tokens) and self._tokens[index - 1].end == self._tokens[index].start

    def _is_setting(self, start: int, end: int) -> bool:
        """Hive and Spark take the rest of the statement as the value of a setting, without quotes."""
        return start != end or self._keys[start - 1] in (".", ":") or self._keys[end + 2] != "("

    def _take_value(self, name: int) -> None:
        keys = self._keys
        index = self._skip_type(name) + 1
        is_assigned = keys[index] in _ASSIGNMENTS
        if (
            is_assigned
            or (keys[index] == "," and keys[name] == "'")
            or (keys[index] == "AS" and keys[name] == "CREDENTIALS")
            or (keys[index] == "TO" and keys[self._statement] in ("SET", "ALTER") and keys[index + 1] == "'")
        ):
            index += 1
        if is_assigned and keys[index + 1] == "(" and keys[index][:1].isalpha():
            index += 1  # password = MD5('..')
        if keys[index] == "(":
            self._take_bracket(index)
        elif keys[index] == "'" or (is_assigned and keys[index] == "0"):
            self._take_pieces(index)
        elif index < len(self._tokens) and self._is_bare_password(name, index, is_assigned):
            self._take_run(index)

    def _skip_type(self, name: int) -> int:
        """The token before the `:=` of a declaration; otherwise the name itself."""
        is_declared = self._keys[name - 1] in ("DECLARE", "LET") or self._keys[name].startswith("@")
        for index in range(name + 1, min(name + 1 + _TYPE_LENGTH, len(self._tokens))):
            if self._keys[index] in (":=", "DEFAULT") or (is_declared and self._keys[index] == "="):
                return index - 1
            if self._keys[index] in (";", "'", "="):
                break
        return name

    def _is_bare_password(self, name: int, value: int, is_assigned: bool) -> bool:
        if self._keys[value] == '"':
            may_be_string = self._allows_unquoted or (is_assigned and self._reading.dialect == "generic")
            is_option = not self._is_query and (is_assigned or self._keys[name].endswith(("PASSWORD", "KEY", "KEY_ID")))
            return (may_be_string or is_option) and self._keys[value + 1] != "."
        is_password = self._keys[name].endswith(("PASSWORD", "SECRET", "KEY", "TOKEN"))
        return self._allows_unquoted and is_password and is_assigned

    def _take_passwords(self, start: int) -> None:
        """After IDENTIFIED, a password need not be in quotes."""
        self._take_statement(start)
        for index in range(start, self._done):
            if self._keys[index] in ("BY", "REPLACE") and self._keys[index + 1] != "VALUES":
                self._take_run(index + 1)

    def _take_rows(self, column: int) -> None:
        """The strings of an INSERT that lists a column of credentials."""
        for index in range(column, len(self._tokens)):
            if self._keys[index] == "SELECT":
                self._take_selected(index)
            if self._keys[index] in (";", "SELECT"):
                break
            self._done = index
            if self._keys[index] == "'":
                self._take_literal(index)

    def _take_selected(self, start: int) -> None:
        """The strings that a query gives as columns. Those inside a function may carry lineage, and stay."""
        depth, is_listing = 0, True
        for index in range(start, len(self._tokens)):
            key = self._keys[index]
            depth += (key == "(") - (key == ")")
            if key in (";", "INSERT") or depth < 0:
                break
            if depth == 0 and key in ("SELECT", "FROM"):
                is_listing = key == "SELECT"
            elif depth == 0 and is_listing and key == "'" and self._keys[index - 1] in ("SELECT", "DISTINCT", ","):
                self._take_literal(index)

    def _take_run(self, index: int) -> None:
        """A token and all that touch it."""
        while index < len(self._tokens) and index not in self.found and self._keys[index] not in (";", ",", ")"):
            self.found.add(index)
            index += 1
            if not self._is_joined(index):
                break

    def _take_pieces(self, index: int) -> None:
        """A literal, and those that are added to it."""
        while self._keys[index] in ("'", "0") and index not in self.found:
            self.found.add(index)
            index += 2 if self._keys[index + 1] in ("||", "+") else 1

    def _take_bracket(self, start: int) -> None:
        function, depth = self._keys[start - 1], 0
        for index in range(start, len(self._tokens)):
            key = self._keys[index]
            depth += (key == "(") - (key == ")")
            if depth == 0 or key in (";", "SELECT"):
                break
            if function != "TABLE_IMPORT_FROM_S3":
                self._done = index
            if key == "'" and function in ("=", "CREDENTIALS"):
                self.found.add(index)
            elif key == "'" and self._is_credential_argument(function, index):
                self._take_literal(index)
            elif key == '"' and self._keys[index - 1] == "=" and not self._is_query:
                self.found.add(index)
            elif key == function == "TABLE_IMPORT_FROM_S3":
                self._done = index - 1
                break

    def _is_credential_argument(self, function: str, index: int) -> bool:
        owner, place = self._reading.calls[index]
        if function != "TABLE_IMPORT_FROM_S3":
            return True
        # The keys follow the bucket, the path and the region, or come as one record.
        return owner == function and (place >= 6 or (place == 4 and self._tokens[index].value.startswith("(")))

    def _take_statement(self, start: int, *, everything: bool = False) -> None:
        for index in range(start, len(self._tokens)):
            if self._keys[index] == ";" and not (everything and self._is_joined(index + 1)):
                break
            self._done = index
            if everything:
                self.found.add(index)
            elif self._keys[index] == "'":
                self._take_literal(index)

    def _take_literal(self, index: int) -> None:
        if self._reading.roles[index] not in (Role.LOCATION, Role.SQL):  # those are cleaned, not dropped
            self.found.add(index)
