"""The terms that remember earlier cycles. Each is a generator, which is asked for its value once a cycle."""

from collections.abc import Callable, Iterator
from math import nan
from typing import Any

Read = Callable[[], Any]
SOON = 1e-9  # s; times that are nearer are the same


def rises(condition: Read) -> Iterator[bool]:
    """What holds at the start has not come true."""
    before = True
    while True:
        now = condition()
        yield now and not before
        before = now


def held(condition: Read, seconds: float, time: Read) -> Iterator[bool]:
    while True:
        since = time()
        while condition():
            yield time() - since >= seconds - SOON
        yield False


def folded(fold: Callable[[float, float], float], number: Read, condition: Read) -> Iterator[float]:
    """Passes over the cycles in which the number has no value."""
    result = nan
    while True:
        if condition() and (value := number()) == value:
            result = fold(result, value) if result == result else value
        yield result


def mean(number: Read, condition: Read) -> Iterator[float]:
    total, cycles = 0.0, 0
    while True:
        if condition() and (value := number()) == value:
            total, cycles = total + value, cycles + 1
        yield total / cycles if cycles else nan


def count(condition: Read) -> Iterator[int]:
    total = 0
    for risen in rises(condition):
        total += risen
        yield total


def duration(condition: Read, time: Read) -> Iterator[float]:
    """A cycle counts if the condition holds at its end."""
    total, before = 0.0, time()
    while True:
        if condition():
            total = round(total + time() - before, 9)
        before = time()
        yield total
