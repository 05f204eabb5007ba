"""A HAL file in the making: realtime blocks in the order in which they run, and the nets between them."""

from collections import Counter
from collections.abc import Sequence


class Netlist:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lines: list[str] = []

    def section(self, *comment: str) -> None:
        self._lines += ["", *(f"# {line}" for line in comment)]

    def line(self, text: str) -> None:
        self._lines.append(text)

    def call(self, function: str) -> None:
        self.line(f"addf {function} servo-thread")

    def net(self, name: str, source: str, *readers: str) -> str:
        self.line(" ".join(["net", name, source, *(["=>", *readers] if readers else [])]))
        return name

    def feed(self, net: str, reader: str) -> None:
        self.line(f"net {net} => {reader}")

    def block(self, kind: str, out: str | None = None, /, **pins: str | float) -> str:
        """Add a block, and return the net of its `out`. A pin is given a net by its name, or a number."""
        name = f"{kind.replace('_', '-')}.{self._counts[kind]}"
        self._counts[kind] += 1
        self.call(name)
        for key, given in pins.items():
            pin = f"{name}.{key.rstrip('_').replace('_', '-')}"
            if isinstance(given, str):
                self.feed(given, pin)
            else:
                self.line(f"setp {pin} {given}")
        return self.net(out or name.replace(".", "-"), f"{name}.out")

    def gate(self, kind: str, nets: Sequence[str]) -> str:
        """`and2` or `or2` of any number of nets."""
        result, *others = nets
        for other in others:
            result = self.block(kind, in0=result, in1=other)
        return result

    def text(self, head: Sequence[str]) -> str:
        loads = [f"loadrt {kind} count={count}" for kind, count in sorted(self._counts.items())]
        return "\n".join([*head, *loads, *self._lines, ""])
