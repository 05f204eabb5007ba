"""Runs the validation suite, and prints each case with its error as a table."""

import os
import re
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

from plantsim.atomic import write_whole

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "validation.md"
ENGINES = {"pybullet": "PyBullet", "mujoco": "MuJoCo"}


class Tables:
    def __init__(self, engines: list[str]) -> None:
        self._engines = engines
        self._rows: dict[str, dict[tuple[str, str], dict[str, tuple[str, ...]]]] = {}  # by file, case and engine

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            file, name = re.findall(r"test_(\w+)", report.nodeid)[:2]
            for engine, row in report.user_properties:
                assert isinstance(row, tuple)
                self._rows.setdefault(file, {}).setdefault((name, row[0]), {})[engine] = row

    def by_file(self) -> dict[str, str]:
        head = [
            "Case",
            "Against",
            "True value",
            *(f"Error, {ENGINES[each]}" for each in self._engines),
            "Limit",
            "NAME",
        ]
        tables = {}
        for file, cases in self._rows.items():
            tables[file] = f"| {' | '.join(head)} |\n{'|---' * len(head)}|\n"
            for (name, _), rows in cases.items():
                *case, _, limit = next(iter(rows.values()))
                errors = (rows[each][3] if each in rows else "failed" for each in self._engines)
                tables[file] += f"| {' | '.join((*case, *errors, limit))} | `{name}` |\n"
        return tables


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("name", nargs="?", default="", help="run only the cases of this name")
    choice.add_argument("--write", action="store_true", help="put the tables of both engines into docs/validation.md")
    parser.add_argument("--engine", choices=(*ENGINES, "both"), help="(default: pybullet)")
    arguments = parser.parse_args()
    if arguments.write and arguments.engine in ENGINES:
        parser.error("--write takes both engines")
    engines = [*ENGINES] if arguments.write or arguments.engine == "both" else [arguments.engine or "pybullet"]
    tables = Tables(engines)
    os.environ["PLANTSIM_VALIDATE"] = " ".join(engines)  # the suite then need not find its cases on the page
    status = pytest.main([str(ROOT / "tests" / "validation"), "-q", "--tb=line", "-k", arguments.name], [tables])
    print(*tables.by_file().values(), sep="\n")
    if arguments.write and not status:
        text = PAGE.read_text(encoding="utf-8")
        for file, table in tables.by_file().items():
            before, after = re.split(rf"(?<=<!-- {file} -->\n)(?:\|.*\n)*", text)
            text = before + table + after
        write_whole(PAGE, text.encode())
    return int(status)


if __name__ == "__main__":
    sys.exit(main())
