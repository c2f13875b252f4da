"""A position in a statement's tokens, and the small moves that every statement's reader makes."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from atlas_bridge.model.identifiers import spell, spell_dotted
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Env, Parts
from atlas_bridge.sql.text import Token, TokenKind, tokens
from atlas_bridge.sql.text.lexer import skip_comments
from atlas_bridge.sql.text.syntax import syntax

Edit = tuple[int, int, str]  # a range of tokens, and the text to put there
TEMPLATED = ("dynamic-sql", "A name is a template that has not been filled in, so it is not known.")

# Athena reads this with Hive's quotes, as in "\""
_HIVE_DDL = re.compile(rf"create(?>\s|{syntax('hive').comment})++external\b", re.IGNORECASE)
_CLOSERS = {"(": ")", "[": "]"}
_NAMES = (TokenKind.WORD, TokenKind.QUOTED)
_QUERY_WORDS = frozenset({"SELECT", "SEL", "WITH", "VALUES", "TABLE", "FROM"})
_LOCKS = ("LOCK", "LOCKING")


class Unreadable(Exception):
    """A statement's lineage cannot be read, for a reason that holds none of its text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.problem = Problem(code, message)


@lru_cache(maxsize=4096)
def _words(phrase: str) -> list[str]:
    return phrase.split()


class Cursor:
    """Reads `tokens[position:end]`. Phrases are upper-case words and symbols with spaces between them."""

    def __init__(self, sql: str, env: Env, problems: list[Problem]) -> None:
        self.sql, self.env, self.problems = sql, env, problems
        self.dialect = env.dialect
        quoting = "hive" if self.dialect == "athena" and _HIVE_DDL.match(sql, skip_comments(sql, "hive")) else None
        self.tokens = [token for token in tokens(sql, quoting or self.dialect) if token.kind is not TokenKind.COMMENT]
        self.keys = [token.key for token in self.tokens]
        self.position, self.end = 0, len(self.keys)
        while self.end and self.keys[self.end - 1] == ";":
            self.end -= 1
        while self.at(";", "\ufeff"):
            self.position += 1
        self.closers: dict[int, int] = {}
        opened: list[int] = []
        for index, key in enumerate(self.keys):
            if key in _CLOSERS:
                opened.append(index)
            elif opened and key == _CLOSERS[self.keys[opened[-1]]]:
                self.closers[opened.pop()] = index
        self.balanced = not opened and not (self.tokens and self.tokens[-1].unterminated)

    def between(self, start: int, end: int) -> "Cursor":
        part = object.__new__(Cursor)
        part.__dict__.update(self.__dict__, position=start, end=end)
        return part

    def rest(self) -> "Cursor":
        return self.between(self.position, self.end)

    def over(self, sql: str) -> "Cursor":
        """A cursor for other SQL that belongs to the same statement."""
        return Cursor(sql, self.env, self.problems)

    @property
    def done(self) -> bool:
        return self.position >= self.end

    @property
    def text(self) -> str:
        """The SQL that is left."""
        return "" if self.done else self.sql[self.tokens[self.position].start : self.tokens[self.end - 1].end]

    def key(self, offset: int = 0) -> str:
        index = self.position + offset
        return self.keys[index] if 0 <= index < self.end else ""

    def kind(self, offset: int = 0) -> TokenKind | None:
        index = self.position + offset
        return self.tokens[index].kind if 0 <= index < self.end else None

    def at(self, *phrases: str) -> str | None:
        """The first of the phrases that stands here."""
        key = self.key()
        for phrase in phrases:
            words = _words(phrase)
            if words[0] == key:
                end = self.position + len(words)
                if end <= self.end and self.keys[self.position : end] == words:
                    return phrase
        return None

    def at_name(self) -> bool:
        return self.kind() in _NAMES

    def at_query(self) -> bool:
        offset = 0
        while self.key(offset) == "(":
            offset += 1
        return self.key(offset) in _QUERY_WORDS or (self.dialect == "teradata" and self.key(offset) in _LOCKS)

    def accept(self, *phrases: str) -> str | None:
        if phrase := self.at(*phrases):
            self.position += len(_words(phrase))
        return phrase

    def expect(self, *phrases: str) -> str:
        if phrase := self.accept(*phrases):
            return phrase
        raise self.refuse(" or ".join(phrases))

    def refuse(self, wanted: str) -> Unreadable:
        offset = self.tokens[self.position].start if self.position < len(self.tokens) else len(self.sql)
        line, column = self.sql.count("\n", 0, offset) + 1, offset - self.sql.rfind("\n", 0, offset)
        return unparsable(self.dialect, f"expected {wanted} at line {line}, column {column}")

    def take(self) -> Token:
        if self.done:
            raise self.refuse("more text")
        self.position += 1
        return self.tokens[self.position - 1]

    def skip(self) -> None:
        """Move past one token, or one whole pair of brackets."""
        self.position = self.closers.get(self.position, self.position) + 1

    def seek(self, *phrases: str) -> str | None:
        """Move to the next of the phrases that is outside brackets, or else to the end."""
        firsts = {_words(phrase)[0] for phrase in phrases}
        while self.position < self.end:
            if self.keys[self.position] in firsts and self.key(-1) != "." and (phrase := self.at(*phrases)):
                return phrase
            self.skip()
        return None

    def until(self, *phrases: str) -> "Cursor":
        """Seek, and give what was passed."""
        start = self.position
        self.seek(*phrases)
        return self.between(start, min(self.position, self.end))

    def after(self, *phrases: str) -> "Cursor | None":
        """What follows the next of the phrases that is outside brackets. This cursor stays where it is."""
        rest = self.rest()
        return rest if rest.seek(*phrases) and rest.accept(*phrases) else None

    def group(self) -> "Cursor":
        """Move past the brackets that open here, and give what is in them."""
        if self.done or self.position not in self.closers:
            raise self.refuse("brackets")
        inner = self.between(self.position + 1, self.closers[self.position])
        self.skip()
        return inner

    def items(self, separator: str = ",") -> Iterator["Cursor"]:
        rest = self.rest()
        while not rest.done:
            yield rest.until(separator)
            rest.accept(separator)

    def string(self) -> str:
        if self.kind() is not TokenKind.STRING:
            raise self.refuse("a string")
        return self.take().value

    def constant(self, local: Mapping[str, str | None] | None = None) -> str | None:
        """The text that all that is left stands for, if it is only strings and known variables joined together."""
        rest, pieces = self.rest(), []
        if rest.closers.get(rest.position) == rest.end - 1:
            return rest.group().constant(local)
        if rest.at("CONCAT (") and rest.closers.get(rest.position + 1) == rest.end - 1:
            rest.take()
            values = [item.constant(local) for item in rest.group().items()]
            return None if None in values else "".join(filter(None, values))
        while not rest.done:
            sigil = rest.accept("@", ":") if rest.key(1) else None
            token = rest.take()
            if token.kind is TokenKind.STRING:
                value: str | None = token.value
            elif local is not None:
                value = local.get(token.key)
            else:
                value = self.env.variable(variable_name(token.text)) if sigil or token.text[0] in "$@" else None
            if value is None:
                return None
            pieces.append(value)
            rest.accept("||", "+")
        return "".join(pieces) if pieces else None

    def name(self) -> Parts:
        """A dotted name, spelled."""
        if self.at("IDENTIFIER (", "TABLE ("):
            self.take()
            if (text := self.group().constant()) is None:
                raise Unreadable("dynamic-sql", "A name is held in a variable whose value is not in the log.")
            return spell_dotted(text, self.dialect)
        if not (self.at_name() or self.at("[", "#")):
            raise self.refuse("a name")
        start = self.position
        self.skip()
        while not self.done and self._continues_name():
            self.skip()
        text = "".join(token.text for token in self.tokens[start : self.position])
        if self.at("{"):
            raise Unreadable(*TEMPLATED)
        if text[0] == "$" or text[-1] == ".":
            raise self.between(start, self.end).refuse("a name")
        return spell_dotted(text, self.dialect)

    def _continues_name(self) -> bool:
        if self.key() == "." or (self.key(-1) == "." and (self.at_name() or self.key() == "[")):
            return True
        previous, token = self.tokens[self.position - 1], self.tokens[self.position]
        if previous.end != token.start or TokenKind.QUOTED in (previous.kind, token.kind):
            return False
        return token.kind in (TokenKind.WORD, TokenKind.NUMBER) or token.text in ("-", "#")

    def table(self) -> str:
        """The existing table that is named here."""
        return self.env.table(self.name()).name

    def column(self) -> str:
        if self.at("["):
            return spell(self.group().text, True, self.dialect, column=True)
        if not self.at_name() and self.kind() is not TokenKind.STRING:
            raise self.refuse("a column's name")
        token = self.take()
        return spell(token.value, token.kind is not TokenKind.WORD, self.dialect, column=True)

    def column_list(self) -> list[str]:
        return [item.column() for item in self.group().items()]

    def option(self, *names: str) -> "Cursor | None":
        """What follows `name` or `name =`. The name may be quoted, as in a list of properties."""
        rest = self.rest()
        while not rest.done:
            if rest.tokens[rest.position].value.upper() in names:
                rest.take()
                rest.accept("=", "=>", ":=")
                return rest
            rest.skip()
        return None

    def strings(self) -> list[str]:
        """The string that is here, or those in the list or array that is."""
        self.accept("ARRAY")
        items = self.group().items() if self.at("(", "[") else [self]
        return [item.take().value for item in items if item.kind() in (TokenKind.STRING, TokenKind.QUOTED)]

    def edited(self, edits: list[Edit]) -> str:
        """The SQL that is left, with each range of tokens replaced by a text. An empty range inserts."""
        if self.done:
            return ""
        pieces, offset, last = [], self.tokens[self.position].start, self.tokens[self.end - 1].end
        for start, end, text in sorted(edits):
            begin = self.tokens[start].start if start < self.end else last
            if begin >= offset:
                pieces += [self.sql[offset:begin], f" {text} "]
                offset = self.tokens[end - 1].end if end > start else begin
        return "".join([*pieces, self.sql[offset:last]]).strip()


def variable_name(text: str) -> str:
    return text.lstrip("$@").lower()


def unparsable(dialect: str, reason: str) -> Unreadable:
    return Unreadable("unparsable", f"Cannot read the statement as {dialect} SQL: {reason}. Check the dialect.")
