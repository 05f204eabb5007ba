import re
from pathlib import Path
from textwrap import dedent

import pytest

from plantsim import check
from plantsim.devices.catalogue import DEVICE_TYPES
from plantsim.doctor import examination, space

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("kind", [name for name, kind in DEVICE_TYPES.items() if kind.example])
def test_the_examples_of_the_devices_are_sound(kind, tmp_path):
    (tmp_path / "example.yaml").write_text("format: 1\n" + dedent(DEVICE_TYPES[kind].example))
    assert check(tmp_path / "example.yaml")["warnings"] == []


def test_the_pusher_is_sound(pusher):
    assert check(pusher().scene.path)["warnings"] == []


def test_the_manual_has_every_kind_and_a_true_example(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "doctor.md").read_text(encoding="utf-8")
    kinds = [module.__name__.rpartition(".")[2] for module in examination._CHECKS]
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []
    scene, output = re.findall(r"```(?:yaml|text)\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("lift.yaml").write_text(scene, encoding="utf-8")
    assert " ".join(output.split()) == " ".join(f"plantsim: warning: {each}" for each in check("lift.yaml")["warnings"])


@pytest.mark.parametrize("step", [[150, 0, 0], [0, 0, 100], [0, 0, 0]], ids=["row", "tower", "heap"])
def test_the_work_grows_with_the_scene_and_no_faster(tmp_path, monkeypatch, step):
    tried = []
    monkeypatch.setattr(space, "_MOST_NEIGHBOURS", 20)
    monkeypatch.setattr(space, "gap", lambda *shapes, gap=space.gap: tried.append(1) or gap(*shapes))
    (tmp_path / "many.yaml").write_text(
        "format: 1\nparameters: {count: 0}\nnodes:\n"
        "  - {name: floor, position: [0, 0, -100], shapes: [{box: [99000, 900, 100]}]}\n"
        f"  - {{name: b, free: true, repeat: {{count: $count, step: {step}}}, shapes: [{{box: [100, 100, 100]}}]}}\n"
    )
    counts = []
    for count in (50, 200):
        tried.clear()
        check(tmp_path / "many.yaml", {"count": count})
        counts.append(len(tried))
    assert 0 < counts[1] < 5 * counts[0]
