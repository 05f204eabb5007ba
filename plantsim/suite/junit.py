"""The JUnit XML file that Jenkins, GitLab and their like read."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cnc_bridge.errors import printable
from plantsim.atomic import write_whole
from plantsim.results.checks import shown
from plantsim.suite.outcome import Outcome, tally


def write_junit(path: Path, outcomes: Sequence[Outcome], wall_s: float) -> None:
    counts = tally(outcomes)
    totals = {"tests": len(outcomes), "failures": counts["failed"], "errors": counts["errors"]}
    head = {"name": "plantsim", **{key: str(count) for key, count in totals.items()}, "time": f"{wall_s:.3f}"}
    root = Element("testsuites", head)
    suite = SubElement(root, "testsuite", head, skipped="0", timestamp=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}")
    suite.extend(map(_case, outcomes))
    indent(root)
    write_whole(path, tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _case(outcome: Outcome) -> Element:
    """GitLab drops a case whose class and name another has, so the class ends in the case's key.

    There is no `file`, which the schema of Jenkins' xUnit plug-in refuses.
    """
    case, verdict = outcome.case, outcome.verdict
    folders = [part.replace(".", "_") for part in PurePosixPath(case.shown_path).parent.parts if part != "/"]
    names = {"classname": ".".join([*(folders or ["scenarios"]), case.key]), "name": case.title}
    element = Element("testcase", {key: _text(name) for key, name in names.items()}, time=f"{outcome.wall_s:.3f}")
    if verdict is None:
        error = SubElement(element, "error", message=_text(outcome.error), type=outcome.kind)
        error.text = _lines([outcome.error, *outcome.traceback.splitlines()])
        return element
    if not verdict.passed:
        first = str(verdict.failures[0]) if verdict.failures else "nothing was checked"
        SubElement(element, "failure", message=_text(first), type="expectation").text = _lines(outcome.problems)
    lines = [f"{'passed' if check.passed else 'FAILED'}: {check}" for check in verdict.checks]
    lines += [f"{name} = {shown(value)}" for name, value in verdict.measures.items()]
    SubElement(element, "system-out").text = _lines(lines)
    return element


def _text(text: str) -> str:
    """XML has no way to write most control characters, and `[[ATTACHMENT|...]]` is an order to the CI server."""
    return printable(text).replace("[[ATTACHMENT", "[ [ATTACHMENT")


def _lines(lines: Sequence[str]) -> str:
    return "\n".join(map(_text, lines))
