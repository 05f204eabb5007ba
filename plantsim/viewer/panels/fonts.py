"""Roboto and icons from imgui-bundle, and the system's fonts for letters that Roboto lacks."""

import subprocess
from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

SIZE = 15.0  # points
_BUNDLED = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_MOST_SEARCHES = 4


def load(names: str) -> None:
    """`names` is the text that has to be legible."""
    regular = _add(_BUNDLED / "Roboto" / "Roboto-Regular.ttf")
    others, lacking = [], sorted({ord(letter) for letter in names if not letter.isascii()})
    for _ in range(_MOST_SEARCHES):
        if not (lacking := [code for code in lacking if not regular.is_glyph_in_font(code)]):
            break
        if path := _system_font(lacking.pop()):
            others.append(path)
            _merge(path, SIZE)
    _add(_BUNDLED / "Roboto" / "Roboto-Bold.ttf")
    for path in others:
        _merge(path, SIZE)


def bold() -> imgui.ImFont:
    return imgui.get_io().fonts.fonts[1]


def _add(path: Path) -> imgui.ImFont:
    font = imgui.get_io().fonts.add_font_from_file_ttf(str(path), SIZE)
    _merge(_BUNDLED / "Font_Awesome_6_Free-Solid-900.otf", SIZE - 2.5)
    return font


def _merge(path: Path, size: float) -> None:
    config = imgui.ImFontConfig()
    config.merge_mode = True
    imgui.get_io().fonts.add_font_from_file_ttf(str(path), size, config)


def _system_font(code: int) -> Path | None:
    """A plain one that has the letter, where fontconfig can tell."""
    command = ["fc-list", "--format=%{file}\n", f":charset={code:x}:color=false:weight=regular:slant=roman"]
    try:
        found = subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.splitlines()
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    usable = [path for path in map(Path, found) if path.suffix in (".ttf", ".otf", ".ttc") and path.is_file()]
    return min(usable, key=lambda path: ("Sans" not in path.name, len(path.name), path), default=None)
