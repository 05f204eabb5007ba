"""HTML in which all is text, unless it was made here."""

from collections.abc import Iterable, Sequence
from html import escape

from cnc_bridge.errors import printable

_LONGEST = 1000  # characters of one text
_VOID = frozenset(("img", "meta", "link", "br"))


class Html(str):
    """Markup. Any other string is escaped when it is put into some."""

    __slots__ = ()


Content = str | Iterable["Content"] | None


def html(*contents: Content) -> Html:
    return Html("".join(_text(each) if isinstance(each, str) else html(*each) for each in contents if each))


def _text(text: str) -> str:
    if isinstance(text, Html):
        return text
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]}… ({len(text) - _LONGEST:,} more characters)"
    return escape(text if text.isprintable() else printable(" ".join(text.split())))


def tag(name: str, /, *contents: Content, **attributes: str | float | None) -> Html:
    """`name` may have classes after it, as in `td.number`. In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    written = "".join(
        f' {key.replace("_", "-")}="{_text(value) if isinstance(value, str) else format(value, "z.6g")}"'
        for key, value in {"class": " ".join(filter(None, classes)) or None, **attributes}.items()
        if value is not None
    )
    return Html(f"<{name}{written}>" if name in _VOID else f"<{name}{written}>{html(*contents)}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]], numbers: Iterable[int] = ()) -> Html:
    """`numbers` are the columns that are set flush right."""
    right = set(numbers)
    head = tag("tr", (tag("th.n" if k in right else "th", each) for k, each in enumerate(headings)))
    body = (tag("tr", (tag("td.n" if k in right else "td", each) for k, each in enumerate(row))) for row in rows)
    return tag("div.scroll", tag("table", tag("thead", head), tag("tbody", body)))


def bullets(items: Sequence[Content], most: int) -> Html:
    more = tag("li.left-out", f"and {len(items) - most:,} more") if len(items) > most else None
    return tag("ul", (tag("li", each) for each in items[:most]), more)


def badge(good: bool, text: str) -> Html:
    return tag("span.badge.good" if good else "span.badge.bad", f"{'✓' if good else '✗'} {text}")


def note(*text: Content) -> Html:
    return tag("p.note", *text)


def left_out(*text: Content) -> Html:
    return tag("p.left-out", *text)


def seconds(time: float) -> str:
    """To the millisecond, with at least two decimals."""
    return f"{time:z,.3f}".removesuffix("0") + " s"


def number(value: float) -> str:
    return f"{value:z,.0f}" if 1e5 <= abs(value) < 1e12 else f"{round(value, 6):z.6g}"
