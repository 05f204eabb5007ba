"""A sweep, for the terminal."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from cnc_bridge.wording import counted
from plantsim.charts import label
from plantsim.cli import console
from plantsim.sweeping.folder import telling_measures
from plantsim.sweeping.limits import in_words, share_in_words
from plantsim.sweeping.result import Run, Sweep
from plantsim.sweeping.values import described, shown

_MOST_ROWS, _MOST_MEASURES, _LONGEST_CHECKS = 60, 5, 60
_STYLES = {"passed": "green", "failed": "red", "crashed": "bold magenta", "not_run": "dim"}


def show_sweep(sweep: Sweep) -> None:
    console.line(sweep.scenario, "bold")
    measures = (telling_measures(sweep) or sweep.measures)[:_MOST_MEASURES]
    rows = [_row(number, run, measures) for number, run in enumerate(sweep.runs, 1)]
    headings = [console.styled(name) for name in ("run", *sweep.varied, "status", *measures)]
    console.short_table(headings, rows, _MOST_ROWS, left=0)
    _show_reasons(sweep)
    if sweep.limits:
        _show_limits(sweep)
    counts = ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in sweep.counts.items() if count)
    kept = f"; {sweep.reused:,} were in the journal" if sweep.reused else ""
    console.line(
        f"{counted(len(sweep.runs), 'run')} in {sweep.wall_s:.1f} s: {counts}{kept}",
        "bold" if sweep.ok else "bold red",
    )
    if sweep.draws and sweep.ok:
        console.line(f"With seed {sweep.seed}, {share_in_words(sweep.counts['passed'], sweep.draws)}")
    if not sweep.ok:
        console.line("The sweep is not complete. The same command makes the runs that have no verdict.", "red")
    if sweep.files:
        console.line(f"Wrote {', '.join(sweep.files)}")


def _row(number: int, run: Run, measures: Sequence[str]) -> list[str | Text]:
    values = ["-" if (value := run.measures.get(name)) is None else f"{value:.5g}" for name in measures]
    status = console.styled(run.status.replace("_", " "), _STYLES[run.status])
    return [str(number), *map(shown, run.settings.values()), status, *values]


def _show_limits(sweep: Sweep) -> None:
    """Where several checks fail, a limit may not be that of the one which the user has in mind."""
    first = sweep.limits[0]
    names = [*first.where, f"limit of {first.setting}"]
    if len({check for run in sweep.runs for check in run.failed}) > 1 and any(each.failed for each in sweep.limits):
        names.append("set by")
    rows: list[list[str | Text]] = []
    for limit in sweep.limits:
        checks = label("; ".join(limit.failed), _LONGEST_CHECKS)
        cells: list[str | Text] = [*map(shown, limit.where.values()), in_words(limit), checks]
        rows.append(cells[: len(names)])
    console.short_table([console.styled(name) for name in names], rows, _MOST_ROWS, left=len(names))


def _show_reasons(sweep: Sweep) -> None:
    """One example for each check that failed, and every crash."""
    numbered = list(enumerate(sweep.runs, 1))
    counts = Counter(check for run in sweep.runs for check in dict.fromkeys(run.failed))
    examples = {
        check: f"as run {number} did: {reason}"
        for number, run in reversed(numbered)
        for check, reason in zip(run.failed, run.reasons, strict=False)
    }
    texts = [f"{count:,} failed {examples[check]}" for check, count in counts.most_common()]
    console.lines(texts, indent="")
    crashes = [
        f"Run {number} crashed ({described(run.settings)}): {reason}"
        for number, run in numbered
        if run.status == "crashed"
        for reason in run.reasons
    ]
    console.lines(crashes, _STYLES["crashed"], indent="")
    if texts or crashes:
        print()
