"""The commands of the README and the manual, run page by page in an empty folder."""

import re
import shlex
from functools import cache

import pytest

import plantsim
from plantsim.cli.arguments import build_parser
from plantsim.viewer import display

from ..plantsim.monitoring.conftest import broker, mosquitto  # noqa: F401
from .pages import PAGES, ROOT, commands
from .plan import ELSEWHERE, ONLY_PARSED, PROGRAMS, SHORTENED, commands_to_run
from .terminal import Terminal

TO_RUN = commands_to_run()
ALL = [(page, command) for page in PAGES for command in commands(page, PROGRAMS)]
try_opengl_once = cache(display._try)  # each trial starts a process


@pytest.fixture(scope="module")
def parser():
    return build_parser()


@pytest.mark.parametrize("page", TO_RUN)
def test_the_commands_of_a_page_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(display, "_try", try_opengl_once)
    Terminal(TO_RUN[page], lambda: request.getfixturevalue("broker")).run_all()


def test_each_command_is_understood_as_it_is_written(parser):
    for page, command in ALL:
        if command.startswith("plantsim "):
            given = parser.parse_args(shlex.split(command)[1:])
            if any(re.search(pattern, f"{page}: {command}") for pattern in ONLY_PARSED):
                name, _, values = given.vary[0].partition("=")
                plantsim.load_scenario(given.scenario, {name: float(values.partition("..")[0])})


def test_the_plan_names_only_commands_and_tests_that_exist():
    named = [f"{page}: {command}" for page, command in ALL]
    assert [each for each in ELSEWHERE | ONLY_PARSED if not any(re.search(each, line) for line in named)] == []
    assert [each for each in SHORTENED if not any(re.search(each, command) for _, command in ALL)] == []
    for file, _, test in (each.partition("::") for each in ELSEWHERE.values()):
        assert test in (ROOT / "tests" / file).read_text("utf-8")


@pytest.mark.parametrize("command", [command for page in PAGES for command in commands(page, "tools/")])
def test_a_tool_is_there_and_has_such_flags(command):
    words = shlex.split(command)
    script = ROOT / words[0]
    beside = script.with_name(script.name.replace("-", "_") + ".py")
    source = script.read_text("utf-8") + (beside.read_text("utf-8") if beside.exists() else "")
    assert [word for word in words if word.startswith("--") and word not in source] == []


def test_commands_in_running_text_have_such_flags(parser):
    known = parser._subparsers._group_actions[0].choices
    for page, text in PAGES.items():
        for name, rest in re.findall(r"`plantsim ([a-z][a-z-]*)([^`]*)`", text):
            assert name in known, page
            assert set(re.findall(r"--[a-z-]+", rest)) <= set(known[name]._option_string_actions), (page, rest)
