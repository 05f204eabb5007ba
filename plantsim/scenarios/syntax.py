"""Parses a condition or a measure into a tree. Nothing in it is ever run as code."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

MAX_CHARACTERS = 2000
MAX_DEPTH = 40

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_WORDS = ("and", "or", "not")
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
      | (?P<name>\w[\w.]*)
      | (?P<quoted>'[^']+'|"[^"]+")
      | (?P<sign><=|>=|==|!=|[-+*/<>(),])""",
    re.VERBOSE,
)
_HINTS = {
    "=": "compare with ==",
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write 'not'",
    "'": "a quote is not closed",
    '"': "a quote is not closed",
}


@dataclass(frozen=True)
class Term:
    kind: Literal["number", "name", "quoted", "call", "operation"]
    head: str  # the number, the name or the operator
    text: str  # as it was written
    parts: tuple["Term", ...] = ()
    depth: int = 1


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int


def parse(text: str) -> Term:
    """Raises ValueError."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"an expression has at most {MAX_CHARACTERS:,} characters")
    return _Parser(text).whole()


def _tokens(text: str) -> list[_Token]:
    tokens, at = [], 0
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        found = _TOKEN.match(text, at)
        if not found or not found.lastgroup:
            raise ValueError(f"{text[at]!r} has no meaning here" + (f"; {h}" if (h := _HINTS.get(text[at])) else ""))
        kind, word = found.lastgroup, found[0]
        if kind == "name" and word.lower() in _WORDS:
            kind, word = "sign", word.lower()
        tokens.append(_Token(kind, word, at, found.end()))
        at = found.end()
    return [*tokens, _Token("end", "", at, at)]


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _tokens(text)
        self._at = self._open = 0

    def whole(self) -> Term:
        term = self._either()
        if self._next.kind != "end":
            raise self._unexpected()
        return term

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *signs: str) -> str:
        if self._next.kind != "sign" or self._next.text not in signs:
            return ""
        self._at += 1
        return self._tokens[self._at - 1].text

    def _unexpected(self) -> ValueError:
        token, before = self._next, self._tokens[self._at - 1]
        if token.kind == "end":
            return ValueError("a bracket is not closed" if self._open and before.kind != "sign" else "it ends too soon")
        hint = ""
        if before.kind == "number" and self._at:
            hint = "; decimals are written with a point" if token.text == "," else "; a number takes no unit"
        return ValueError(f"{token.text[:40]!r} is not expected at character {token.start + 1}{hint}")

    def _made(self, kind: Literal["call", "operation"], head: str, start: int, parts: list[Term]) -> Term:
        depth = 1 + max((part.depth for part in parts), default=0)
        if depth > MAX_DEPTH:
            raise ValueError(f"an expression has at most {MAX_DEPTH} levels")
        return Term(kind, head, self._text[start : self._tokens[self._at - 1].end], tuple(parts), depth)

    def _nested(self, read: Callable[[], Term]) -> Term:
        self._open += 1
        if self._open > MAX_DEPTH:
            raise ValueError(f"an expression has at most {MAX_DEPTH} levels")
        return read()

    def _joined(self, word: str, read: Callable[[], Term]) -> Term:
        start, parts = self._next.start, [read()]
        while self._take(word):
            parts.append(read())
        return parts[0] if len(parts) == 1 else self._made("operation", word, start, parts)

    def _either(self) -> Term:
        return self._joined("or", lambda: self._joined("and", self._negation))

    def _prefixed(self, head: str, start: int, read: Callable[[], Term]) -> Term:
        inner = self._nested(read)
        self._open -= 1
        return self._made("operation", head, start, [inner])

    def _negation(self) -> Term:
        start = self._next.start
        return self._prefixed("not", start, self._negation) if self._take("not") else self._comparison()

    def _comparison(self) -> Term:
        """`1 < a < 2` is two comparisons."""
        start, left, pairs = self._next.start, self._sum(), []
        while sign := self._take(*COMPARISONS):
            right = self._sum()
            pairs.append(self._made("operation", sign, start, [left, right]))
            left = right
        return self._made("operation", "and", start, pairs) if len(pairs) > 1 else pairs[0] if pairs else left

    def _chain(self, signs: str, read: Callable[[], Term]) -> Term:
        start, term = self._next.start, read()
        while sign := self._take(*signs):
            term = self._made("operation", sign, start, [term, read()])
        return term

    def _sum(self) -> Term:
        return self._chain("+-", lambda: self._chain("*/", self._signed))

    def _signed(self) -> Term:
        start = self._next.start
        return self._prefixed("negative", start, self._signed) if self._take("-") else self._simple()

    def _simple(self) -> Term:
        token = self._next
        if self._take("("):
            return self._closed(self._nested(self._either))
        if token.kind in ("sign", "end"):
            raise self._unexpected()
        self._at += 1
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                raise ValueError(f"{token.text[:40]} is too large")
            return Term("number", token.text, token.text)
        if token.kind == "quoted":
            return Term("quoted", token.text[1:-1], token.text)
        if not self._take("("):
            return Term("name", token.text, token.text)
        parts = [self._nested(self._either)]
        while self._take(","):
            parts.append(self._either())
        self._closed(parts[-1])
        return self._made("call", token.text.lower(), token.start, parts)

    def _closed(self, term: Term) -> Term:
        if not self._take(")"):
            raise self._unexpected()
        self._open -= 1
        return term
