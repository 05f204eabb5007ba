"""The page that lists a test run's scenarios, and links to their reports."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from cnc_bridge.errors import printable
from plantsim.atomic import write_whole
from plantsim.results.folder import REPORT_NAME
from plantsim.suite.outcome import Outcome, summary

INDEX_NAME = "index.html"
INDEX_START = '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="plantsim">'
_WORDS = {"error": "ERROR", "failed": "FAILED", "passed": "passed"}  # in the order of the page
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #22262b; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem }
table { border-collapse: collapse; width: 100% }
th, td { padding: .45rem .7rem; border-bottom: 1px solid #e3e6ea; text-align: left; vertical-align: top }
td:nth-child(2) { overflow-wrap: anywhere; width: 100% }
th:nth-child(n+3), td:nth-child(n+3) { text-align: right; white-space: nowrap }
a { color: #0072b2 } small { color: #5c636b; display: block } p { margin: .3rem 0 0 }
.passed { color: #00734f } .failed, .error { color: #b3261e; font-weight: 600 }
"""


def write_index(folder: Path, outcomes: Sequence[Outcome]) -> None:
    title = summary(outcomes)
    ordered = sorted(outcomes, key=lambda outcome: list(_WORDS).index(outcome.status))
    page = (
        f"{INDEX_START}"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{title}</title><style>{_STYLE}</style></head>\n"
        f'<body><h1 class="{ordered[0].status}">{title}</h1>\n'
        "<table><tr><th>Verdict</th><th>Scenario</th><th>Checks passed</th><th>Simulated</th><th>Took</th></tr>\n"
        f"{''.join(map(_row, ordered))}</table></body></html>\n"
    )
    write_whole(folder / INDEX_NAME, page.encode())


def _row(outcome: Outcome) -> str:
    case, verdict = outcome.case, outcome.verdict
    name = f'<a href="{quote(case.key)}/{REPORT_NAME}">{_text(case.title)}</a>' if outcome.report else _text(case.title)
    problems = "".join(
        f"<p>{_text(line.removeprefix(case.shown_path + ':').strip(), True)}</p>" for line in outcome.problems
    )
    figures = ["", "", ""]
    if verdict is not None:
        checks = f"{len(verdict.checks) - len(verdict.failures)} of {len(verdict.checks)}"
        figures = [checks, f"{verdict.result.simulated_s:.2f} s", f"{outcome.wall_s:.1f} s"]
    return (
        f'<tr><td class="{outcome.status}">{_WORDS[outcome.status]}</td>'
        f"<td>{name}<small>{_text(case.shown_path)}</small>{problems}</td>"
        f"{''.join(f'<td>{figure}</td>' for figure in figures)}</tr>\n"
    )


def _text(text: str, numbered: bool = False) -> str:
    return "Line " * (numbered and text.partition(":")[0].isdigit()) + escape(printable(text))
