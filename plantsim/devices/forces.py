"""Which signals are forced, and the account of those that have been."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cnc_bridge.plant import Value
from cnc_bridge.wording import counted

_NAMED_SPANS = 5  # of each signal; further ones are counted


@dataclass
class _Account:
    spans: list[str] = field(default_factory=list)
    count: int = 0
    last_end: float = 0.0


class Forces:
    """Times are elapsed seconds. Its memory is bounded by the number of signals."""

    def __init__(self) -> None:
        self.values: Mapping[str, Value] = {}  # replaced at each change, so a reader on any thread may keep it
        self._since: dict[str, float] = {}
        self._accounts: dict[str, _Account] = {}

    def add(self, name: str, value: Value, now: float) -> None:
        if name in self.values:
            self._close(name, now)
        self._accounts.setdefault(name, _Account())
        self._since[name] = now
        self.values = {**self.values, name: value}

    def remove(self, name: str, now: float) -> None:
        self._close(name, now)
        self.values = {each: value for each, value in self.values.items() if each != name}

    def warnings(self) -> list[str]:
        """One for each signal that has been forced."""
        return [f"{name} was forced {'; '.join(self._spans(name))}" for name in self._accounts]

    def _spans(self, name: str) -> list[str]:
        account = self._accounts[name]
        spans = list(account.spans)
        if more := account.count - len(spans):
            spans.append(f"{counted(more, 'more time')} until {account.last_end:.10g} s")
        if name in self.values:
            spans.append(self._span(name, "the end"))
        return spans

    def _close(self, name: str, now: float) -> None:
        account = self._accounts[name]
        account.count, account.last_end = account.count + 1, now
        if account.count <= _NAMED_SPANS:
            account.spans.append(self._span(name, f"{now:.10g} s"))

    def _span(self, name: str, end: str) -> str:
        return f"to {str(self.values[name]).lower()} from {self._since[name]:.10g} s to {end}"
