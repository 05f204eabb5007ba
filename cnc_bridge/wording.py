"""Counts and lists, as messages give them."""

from collections.abc import Iterable


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def first_few(items: Iterable[str], most: int = 8) -> str:
    texts = list(items)
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
