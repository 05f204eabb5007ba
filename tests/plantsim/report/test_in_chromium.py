import shutil
from base64 import b64decode

import pytest

TEXTS = "[...document.querySelectorAll('{}')].map(each => each.textContent)"


def mouse(browser, kind, share):
    """At a share of the width of the axis's position plot."""
    x, y = browser.value(
        f"""(() => {{
            const track = document.querySelector('#axes .tall .track');
            track.scrollIntoView({{block: 'center'}});
            const box = track.getBoundingClientRect();
            return [box.left + {share} * box.width, box.top + 20];
        }})()"""
    )
    browser.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, button="left", clickCount=1)


def place(browser, selector):
    """Where the left of something lies, as a share of the axis chart's width."""
    return browser.value(
        f"""(() => {{
            const chart = document.querySelector('#axes .over').getBoundingClientRect();
            return (document.querySelector('#axes {selector}').getBoundingClientRect().left - chart.left) / chart.width;
        }})()"""
    )


def test_it_loads_alone_without_a_request_or_an_error_and_names_stay_text(browser, jam, hostile, tmp_path):
    alone = shutil.copy(jam.folder / "report.html", tmp_path / "alone.html")
    browser.open(alone)
    assert (browser.requests, browser.complaints) == ([alone.as_uri()], [])
    assert browser.value("document.title") == f"FAILED: {hostile}"
    assert browser.value(TEXTS.format("h1, .description")) == [hostile] * 2
    assert browser.value("document.scripts.length") == 1
    assert browser.value("[...document.images].map(each => each.naturalWidth > 800)") == [True, True]
    titles = ["Pictures", "Checks", "Faults and forcing", "Alarms", "Units", "Axes", "Signals", "This run"]
    assert browser.value(TEXTS.format("h2")) == titles


def test_a_piece_with_a_hostile_name_stays_text(browser, made, report_of, hostile):
    browser.open(path := report_of([made([(100, 60)], ["v 103 60 18"], name=hostile)]), width=380)
    assert (browser.requests, browser.complaints) == ([path.as_uri()], [])
    assert browser.value(TEXTS.format(".piece h3")) == [f"1. {hostile}"]
    assert browser.value("[document.images.length, document.documentElement.scrollWidth <= 380]") == [0, True]


def test_the_cursor_reads_values_and_a_drag_zooms_with_the_marks(browser, jam):
    browser.open(jam.folder / "report.html")
    whole = 2.03  # s, with the margin
    mouse(browser, "Moved", 0.505 / whole)
    position, *_, time = browser.value(TEXTS.format("#axes output"))
    assert (time, float(position)) == ("0.5 s", pytest.approx(150, abs=0.1))
    for kind, time in (("Pressed", 0.9), ("Moved", 1.3), ("Released", 1.3)):
        mouse(browser, kind, time / whole)
    assert "1.1 s" in browser.value(TEXTS.format("#signals .ticks span"))
    assert place(browser, ".under use") == pytest.approx((0.2 - 0.9) / 0.4, abs=0.03)  # the first fault
    assert place(browser, ".flags.alarm .flag") == pytest.approx((1.01 - 0.9) / 0.4, abs=0.04)
    printed = b64decode(browser.call("Page.printToPDF")["data"])
    assert 2 <= printed.count(b"/Type /Page\n") <= 4
    assert place(browser, ".under use") == pytest.approx(0.2 / whole, abs=0.01)  # paper has the whole run
    assert browser.complaints == []


def test_it_is_whole_without_scripts_on_a_narrow_screen(browser, jam):
    browser.open(jam.folder / "report.html", width=380, scripts=False)
    assert browser.value("[document.documentElement.className, document.documentElement.scrollWidth <= 380]") == [
        "",
        True,
    ]
    assert "1 s" in browser.value(TEXTS.format("#axes .ticks span"))
    assert place(browser, ".under use") == pytest.approx(0.2 / 2.03, abs=0.01)
    assert browser.value("document.querySelector('#axes .line').getBoundingClientRect().height") > 50
