"""An analysis as one HTML page, with its plots inside it."""

from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from plantsim.analysis.control.outcome import AxisStudy
from plantsim.analysis.outcome import Analysis, figure
from plantsim.analysis.tables import Table, summary, tables
from plantsim.report.markup import Html, bullets, html, note, table, tag


def page(result: Analysis, pictures: list[tuple[Path, str]]) -> Html:
    style = Html(files("plantsim.report").joinpath("report.css").read_text("utf-8"))
    word, tone = ("Failed", "bad") if result.findings else ("Within limits", "caution" if result.warnings else "good")
    head = (
        tag("meta", charset="utf-8"),
        tag(
            "meta",
            http_equiv="Content-Security-Policy",
            content="default-src 'none'; img-src data:; style-src 'unsafe-inline'",
        ),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{word}: ", result.scene),
        tag(
            "style",
            style,
            Html(
                ".pictures figure { flex-basis: 100%; max-width: none; text-align: center; }"
                ".pictures img { width: auto; max-width: 100%; margin-inline: auto; }"
            ),
        ),
    )
    header = (
        tag("p.kicker", "plantsim analysis"),
        tag("h1", result.scene),
        tag("p.description", summary(result.mechanism)),
        tag(f"div.verdict.{tone}", tag("strong", word), tag("div", tag("p", result.verdict))),
        tag("div.problems", bullets([each.message for each in result.findings], 50)) if result.findings else None,
        tag("div.cautions", bullets(result.warnings, 50)) if result.warnings else None,
    )
    sections = [("What the solver does not see", bullets(result.left_out, 50))]
    sections += [("Plots", _pictures(pictures))] if pictures else []
    sections += [(each.title, _table(each)) for each in tables(result)]
    sections += [(f"Loops of {name}", _loops(study)) for name, study in result.control.items()]
    body = (
        tag("header", header),
        tag("nav", (tag("a", title, href=f"#part-{index}") for index, (title, _) in enumerate(sections))),
        (
            tag("section", tag("h2", title), content, id=f"part-{index}")
            for index, (title, content) in enumerate(sections)
        ),
        tag("footer", "The forces come from the scene's masses and settings. None was measured on a real machine."),
    )
    return html(Html("<!doctype html>\n"), tag("html", tag("head", head), tag("body", body), lang="en"))


def _table(content: Table) -> Html:
    return html(note(content.note), table(content.headings, content.rows, range(content.left, len(content.headings))))


def _pictures(pictures: Iterable[tuple[Path, str]]) -> Html:
    def picture(path: Path, caption: str) -> Html:
        source = Html(f"data:image/png;base64,{b64encode(path.read_bytes()).decode()}")
        return tag("figure", tag("img", src=source, alt=caption), tag("figcaption", caption))

    return tag("div.pictures", (picture(*each) for each in pictures))


def _loops(study: AxisStudy) -> Html:
    rows: list[tuple[str, ...]] = []
    for name, loop in study.loops.items():
        values = loop.critical_gain, loop.gain_margin_db, loop.phase_margin_deg, loop.bandwidth_hz
        shown = ("none" if value is None else figure(value) for value in values)
        rows.append((name, f"{loop.setting} = {loop.gain:.5g}", "yes" if loop.stable else "NO", *shown))
    headings = ("Loop", "Gain", "Stable", "Critical gain", "Gain margin, dB", "Phase margin, °", "Bandwidth, Hz")
    margins = Table("", f"The linear model leaves out: {'; '.join(study.left_out)}.", headings, rows, 3)
    return html(_table(margins), _pictures((Path(each), Path(each).name) for each in study.plots))
