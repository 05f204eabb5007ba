"""What became of each scenario of a test run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cnc_bridge.wording import counted
from plantsim.scenarios import Verdict
from plantsim.suite.cases import Case

Status = Literal["passed", "failed", "error"]


@dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: Verdict | None = None
    error: str = "the test run ended before this scenario had a verdict"  # where there is none
    kind: str = "interrupted"
    traceback: str = ""
    wall_s: float = 0.0
    report: str | None = None

    @property
    def status(self) -> Status:
        return "error" if self.verdict is None else "passed" if self.verdict.passed else "failed"

    @property
    def problems(self) -> list[str]:
        """A line each, which begins with its place."""
        if self.verdict is None:
            return [self.error]
        lines = []
        for check in self.verdict.failures:
            untold = check.time is not None and f"{check.time:g} s" not in check.message
            when = f" [at {check.time:g} s]" if untold else ""
            lines.append(f"{self.case.shown_path}{f':{check.line}' if check.line else ''}: {check}{when}")
        return lines

    def as_json(self) -> dict[str, Any]:
        head = {"name": self.case.title, "path": str(self.case.path), "passed": False}
        error = {"kind": self.kind, "message": self.error} if self.verdict is None else None
        rest = {"status": self.status, "error": error, "wall_s": self.wall_s, "report": self.report}
        return head | ({} if self.verdict is None else self.verdict.as_json()) | rest


def tally(outcomes: Sequence[Outcome]) -> dict[str, int]:
    counts = Counter(outcome.status for outcome in outcomes)
    return {"passed": counts["passed"], "failed": counts["failed"], "errors": counts["error"]}


def summary(outcomes: Sequence[Outcome]) -> str:
    counts = tally(outcomes)
    parts = [f"{counts['passed']} of {counted(len(outcomes), 'scenario')} passed"]
    parts += [f"{counts['failed']} failed"] * bool(counts["failed"])
    return ", ".join(parts + [f"{counts['errors']} had no verdict"] * bool(counts["errors"]))
