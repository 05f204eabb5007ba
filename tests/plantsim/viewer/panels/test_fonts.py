import pytest
from imgui_bundle import imgui

from plantsim.viewer.panels import fonts

LETTER = "\N{CONTOUR INTEGRAL}"  # which Roboto lacks


@pytest.mark.parametrize("fontconfig", [True, False])
def test_a_letter_that_roboto_lacks_comes_from_the_font_that_fontconfig_names(fontconfig, tmp_path, monkeypatch):
    if fontconfig:  # a stand-in, because no font is on every machine
        (tmp_path / "fc-list").write_text(f"#!/bin/sh\necho '{fonts._BUNDLED}/latex/latinmodern-math.otf'\n")
        (tmp_path / "fc-list").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    context = imgui.create_context()
    try:
        fonts.load(f"Tür Ω Ж {LETTER}")
        for font in imgui.get_io().fonts.fonts:
            assert all(font.is_glyph_in_font(ord(letter)) for letter in "üΩЖ")
            assert font.is_glyph_in_font(ord(LETTER)) == fontconfig
    finally:
        imgui.destroy_context(context)
