from textwrap import dedent

import pytest

from plantsim import load_scene


@pytest.fixture
def scene_file(tmp_path):
    """Writes a scene, with `format: 1` as line 1, and further ones named by their keywords."""

    def write(text, **others):
        for name, content in {"main": text, **others}.items():
            (tmp_path / f"{name}.yaml").write_text("format: 1\n" + dedent(content).strip("\n") + "\n", encoding="utf-8")
        return tmp_path / "main.yaml"

    return write


@pytest.fixture
def load(scene_file):
    return lambda text, overrides=None, **others: load_scene(scene_file(text, **others), overrides)
