"""Turns a parsed expression into a function of the running plant, and refuses unknown names and wrong types."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import isfinite, nan
from typing import Any

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import Value
from plantsim.scenarios import memory
from plantsim.scenarios.memory import Read
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.syntax import COMPARISONS, Term, parse
from plantsim.scene.document import Place

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda a, b: float(a) * b,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FOLDS: dict[str, Callable[[float, float], float]] = {
    "min": min,
    "max": max,
    "first": lambda first, _: first,
    "final": lambda _, latest: latest,
}
_FORMS = {
    "abs": "NUMBER",
    "actual": "SIGNAL",
    "alarm": "KIND",
    "fault": "NAME",
    **dict.fromkeys(("inside", "touches"), "NAME, REGION"),
    "held": "CONDITION, SECONDS",
    "first": "NUMBER, CONDITION",
    **dict.fromkeys(("x", "y", "z", "exists"), "NAME"),
    **dict.fromkeys(("rises", "falls", "time_of", "count", "duration"), "CONDITION"),
    **dict.fromkeys(("min", "max", "mean", "final"), "NUMBER[, CONDITION]"),
}


@dataclass(frozen=True)
class Expression:
    text: str
    read: Read
    surely: Read  # as `read`, but None where the answer rests on a term that has no value
    terms: dict[str, Read]  # what a failure shows, by its text

    def values(self) -> dict[str, Value | None]:
        return {text: known(read()) for text, read in self.terms.items()}


def known(value: Value) -> Value | None:
    return value if isfinite(value) else None


def condition(source: object, place: Place, sight: Sight, wanted: bool | None = None) -> Expression:
    """`wanted` is the value with which an expectation passes."""
    return _compiled(source, place, sight, True, wanted)


def quantity(source: object, place: Place, sight: Sight) -> Expression:
    """A number, or a condition that counts as 0 or 1."""
    return _compiled(source, place, sight, False)


def _compiled(source: object, place: Place, sight: Sight, is_condition: bool, wanted: bool | None = None) -> Expression:
    if not isinstance(source, str):
        raise place.error(f"{'a condition' if is_condition else 'an expression'} on the plant's signals is due here")
    text = " ".join(source.split())
    try:
        term, compiler = parse(text), _Compiler(sight, place, is_condition)
        read = compiler.truth(term) if is_condition else compiler.either(term)[0]
        if is_condition and not compiler.terms:
            raise ValueError("it names no signal, so it tests nothing")
        if wanted is not None:
            _check_keeping_out(term, wanted, sight)
    except ValueError as error:
        hint = "; within {} or [], put it in quotes if it has a comma" if text.count("(") > text.count(")") else ""
        raise place.error(f"{text[:80]!r}: {error}{hint}") from None
    return Expression(text, read, partial(compiler.surely, read), compiler.terms)


def _check_keeping_out(term: Term, wanted: bool, sight: Sight) -> None:
    if term.kind == "call" and term.head == "inside":
        if not wanted and sight.places.is_region(term.parts[1].head):
            raise ValueError("'inside' means wholly, so a part that juts in would pass; write 'touches'")
    elif term.head in ("and", "or", "not", "held"):
        for part in term.parts:
            _check_keeping_out(part, wanted != (term.head == "not"), sight)


class _Compiler:
    def __init__(self, sight: Sight, place: Place, strict: bool) -> None:
        self._sight, self._place, self._strict = sight, place, strict
        self.terms: dict[str, Read] = {}
        self._missing: bool | None = False  # what is said of a number that has no value, or of a part yet to come

    def surely(self, read: Read) -> Any:
        self._missing = None
        answer = read()
        self._missing = False
        return answer

    def truth(self, term: Term) -> Read:
        read, is_truth = self.either(term)
        if not is_truth:
            raise ValueError(f"{term.text[:60]} is a number, where true or false is due; compare it, as in '... > 0'")
        return read

    def number(self, term: Term) -> Read:
        read, is_truth = self.either(term)
        if is_truth:
            raise ValueError(f"{term.text[:60]} is true or false, where a number is due")
        return read

    def either(self, term: Term) -> tuple[Read, bool]:
        """How to read it, and whether it is true or false."""
        if term.kind == "number":
            number = float(term.head)
            return lambda: number, False
        if term.kind == "name" and term.head.lower() in ("true", "false"):
            truth = term.head.lower() == "true"
            return lambda: truth, True
        if term.kind == "operation":
            return self._operation(term)
        if term.kind == "call":
            read, is_truth = self._call(term)
        else:
            read, is_truth = self._sight.named(term.head, quoted=term.kind == "quoted")
        if term.kind != "call" or (self.terms and "/" not in term.text) or term.head not in ("abs", "min", "max"):
            self.terms[term.text] = read
        return read, is_truth

    def _operation(self, term: Term) -> tuple[Read, bool]:
        sign, parts = term.head, term.parts
        if sign in ("and", "or"):
            return _joined([self.truth(part) for part in parts], sign == "or"), True
        if sign == "not":
            inner = self.truth(parts[0])
            return lambda: None if (holds := inner()) is None else not holds, True
        if sign == "negative":
            inner = self.number(parts[0])
            return lambda: -inner(), False
        if sign in ("==", "!="):
            (left, left_is_truth), (right, right_is_truth) = map(self.either, parts)
            if left_is_truth != right_is_truth and parts[left_is_truth].text not in ("0", "1"):
                raise ValueError(f"{term.text[:60]} compares true or false with a number")
        else:
            left, right = map(self.number, parts)
        apply = self._division(term) if sign == "/" else _OPERATORS[sign]
        if sign in COMPARISONS:
            return self._compared(apply, left, right), True
        return lambda: apply(left(), right()), False

    def _compared(self, compare: Callable[[Any, Any], Any], left: Read, right: Read) -> Read:
        def read() -> Any:
            a, b = left(), right()
            return self._missing if a is None or b is None or a != a or b != b else compare(a, b)

        return read

    def _division(self, term: Term) -> Callable[[float, float], float]:
        def divide(above: float, below: float) -> float:
            if below:
                return above / below
            if self._strict:
                self._sight.undefined.setdefault((term.text, self._place.line), self._sight.time)
            return nan

        return divide

    def _call(self, term: Term) -> tuple[Read, bool]:
        name, parts, sight = term.head, term.parts, self._sight
        if name not in _FORMS:
            raise ValueError(unknown_name("function", name, _FORMS))
        form = _FORMS[name]
        by_name = form.startswith(("SIGNAL", "KIND", "NAME"))
        if not form.split("[")[0].count(",") < len(parts) <= form.count(",") + 1 or (
            by_name and any(part.parts for part in parts)
        ):
            raise ValueError(f"write {name}({form})")
        if by_name:
            if self._strict and name in ("x", "y", "z", "inside", "touches"):
                sight.named_parts.setdefault(parts[0].head, self._place.line)
            asked, is_truth = sight.asked(name, [part.head for part in parts])
            if name in ("inside", "touches"):
                return lambda: asked() if sight.places.exists(parts[0].head) else self._missing, True
            return asked, is_truth
        if name == "abs":
            inner = self.number(parts[0])
            return lambda: abs(inner()), False
        read = self._summary(term) if form.startswith("NUMBER") else self._history(term)
        return read, name in ("rises", "falls", "held")

    def _folded(self, term: Term, values: Iterator[float]) -> Read:
        read = self._sight.remember(term.text, values)
        if self._strict:
            self._sight.summaries.setdefault((term.text, self._place.line), read)
        return read

    def _summary(self, term: Term) -> Read:
        name, parts = term.head, term.parts
        number = self.number(parts[0])
        other, is_truth = self.either(parts[1]) if parts[1:] else (lambda: True, True)
        if is_truth:
            values = memory.mean(number, other) if name == "mean" else memory.folded(_FOLDS[name], number, other)
            return self._folded(term, values)
        if name not in ("min", "max"):
            raise ValueError(f"write {name}({_FORMS[name]})")
        fold = _FOLDS[name]
        return lambda: fold(a, b) if (a := number()) == a and (b := other()) == b else nan

    def _history(self, term: Term) -> Read:
        name, parts = term.head, term.parts
        sight, holds = self._sight, self.truth(parts[0])
        time, _ = sight.named("time")
        values: Iterator[Value]
        if name == "held":
            if parts[1].kind != "number":
                raise ValueError("write held(CONDITION, SECONDS), with a plain number of seconds")
            sight.check_reachable(float(parts[1].head))
            values = memory.held(holds, float(parts[1].head), time)
        elif name in ("rises", "falls"):
            values = memory.rises(holds if name == "rises" else lambda: not holds())
        elif name == "time_of":
            return self._folded(term, memory.folded(_FOLDS["first"], time, holds))
        else:
            values = memory.count(holds) if name == "count" else memory.duration(holds, time)
        return sight.remember(term.text, values)


def _joined(reads: list[Read], decisive: bool) -> Read:
    def read() -> bool | None:
        otherwise: bool | None = not decisive
        for each in reads:
            if (holds := each()) is None:
                otherwise = None
            elif holds == decisive:
                return decisive
        return otherwise

    return read
