import re
from pathlib import Path

import pytest

import plantsim
from cnc_bridge.emulator.line_data import LineData
from plantsim.cli.arguments import build_parser

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", page("python.md"), re.DOTALL), ids=["run", "recording", "cycle"]
)
def test_the_python_examples_run(example, capsys):
    exec(example, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("name", ["ball-and-plate.md", "parallel-robots.md"])
def test_an_example_prints_what_its_page_shows(name, capsys):
    example, shown = re.search(r"```python\n(.*?)```\n\n    ([^\n]*)", page(name), re.DOTALL).groups()
    exec(example, {})
    assert capsys.readouterr().out.strip() == shown


def test_every_public_name_is_documented():
    assert [name for name in plantsim.__all__ if not re.search(rf"[`.]{name}\b", page("python.md"))] == []
    assert all(getattr(plantsim, name) for name in plantsim.__all__)


def test_every_flag_is_documented():
    commands = build_parser()._subparsers._group_actions[0].choices
    flags = {flag for command in commands.values() for flag in re.findall(r"--[a-z-]+", command.format_usage())}
    assert [flag for flag in flags if f"`{flag}" not in page("commands.md")] == []
    assert [name for name in commands if f"`plantsim {name}" not in page("commands.md")] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def test_every_package_and_bundled_plant_is_listed():
    packages = [path.stem for path in (ROOT / "plantsim").iterdir() if path.name[0] not in "._" and path.stem != "py"]
    assert [name for name in packages if f".{name}`" not in page("architecture.md")] == []
    assert [path.stem for path in ROOT.glob("scenes/*.yaml") if f"`{path.stem}`" not in page("first-plant.md")] == []


def test_all_machine_data_is_documented():
    assert [key for key in LineData.model_fields if f"`{key}`" not in page("drill-saw-line.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", path.read_text(encoding="utf-8")):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
