import re
from pathlib import Path

from plantsim.viewer import options
from plantsim.viewer.panels import keys

MANUAL = (Path(__file__).parents[4] / "docs" / "viewer.md").read_text(encoding="utf-8")


def test_the_manual_lists_just_the_mouse_actions_and_keys_that_there_are():
    section = MANUAL.partition("## Mouse and keys")[2].partition("\n## ")[0]
    commands = [(command.key, command.text) for group in keys.GROUPS.values() for command in group]
    assert sorted(re.findall(r"\| `([^`]+)` \| ([^|]+?) (?=\|)", section)) == sorted([*keys.MOUSE, *commands])
    assert len(commands) == len(keys.COMMANDS)  # no key has two meanings


def test_every_overlay_has_a_key_and_is_explained():
    assert tuple(keys.OVERLAYS) == options.OVERLAYS
    assert all(f"| `{name}` |" in MANUAL for name in options.OVERLAYS)
