import fcntl
import json
import os
import select
import shutil
import signal
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece
from plantsim import load_scene
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import translation
from plantsim.machining.inspection import Candidate, Comparison
from plantsim.machining.measure import measure
from plantsim.machining.packed import Packed
from plantsim.machining.stock import section_of
from plantsim.report.notes import Notes
from plantsim.report.outcome import Outcome, checked
from plantsim.report.page import write_report
from plantsim.report.taking import piece_note
from plantsim.scenarios import load_scenario, run_scenario
from plantsim.session import Session

SLIDE = Path(__file__).with_name("slide.yaml")
HOSTILE = "</title></style></script><script>document.title='taken'</script><img src=x onerror=\"alert(1)\">'&amp;"
LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5)


class Page(HTMLParser):
    """A report as a tree."""

    def __init__(self, path):
        super().__init__()
        self._builder = TreeBuilder()
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.root = self._builder.close()

    def handle_starttag(self, name, attributes):
        self._builder.start(name, dict(attributes))
        if name in ("meta", "link", "img"):
            self._builder.end(name)

    def handle_endtag(self, name):
        self._builder.end(name)

    def handle_data(self, data):
        self._builder.data(data)

    def all(self, kind, section=None):
        """The elements of a class."""
        top = self.root.find(f".//*[@id='{section}']") if section else self.root
        return [each for each in top.iter() if kind in each.get("class", "").split()]

    def texts(self, kind, section=None):
        return ["".join(each.itertext()) for each in self.all(kind, section)]

    def rows(self, section):
        rows = self.root.findall(f".//*[@id='{section}']//tbody/tr")
        return [["".join(cell.itertext()).strip() for cell in row] for row in rows]


@pytest.fixture(scope="session")
def read():
    return Page


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture
def slide(tmp_path):
    """Opens a session of the slide, which writes to `tmp_path`."""
    return lambda: Session(load_scene(SLIDE), (), (), "kinematics", tmp_path, None)


@pytest.fixture(scope="session")
def jam(tmp_path_factory):
    """The folder of a failed scenario. The barrier sticks at 0.2 s, and the ram jams at 1 s."""
    folder = tmp_path_factory.mktemp("jam")
    scene = SLIDE.read_text().replace("name: slide", f"name: {json.dumps(HOSTILE)}")
    (folder / "slide.yaml").write_text(scene)
    scenario = {
        "format": 1,
        "name": HOSTILE,
        "description": HOSTILE,
        "scene": "slide.yaml",
        "time_limit": 2,
        "controller": {"script": [{"ramp": "x.setpoint", "to": 450, "in": 1.5}]},
        "faults": [
            {"kind": "stuck", "target": "eye", "value": False, "at": 0.2},
            {"kind": "jammed", "target": "x", "at": 1},
            {"kind": "weak", "target": "x", "when": "x.position > 900"},
        ],
        "expect": [{"alarm": "following_error"}, {"never": "x.setpoint - x.position > 20", "name": HOSTILE}],
        "measure": {"reach": "max(x.position)"},
    }
    (folder / "jam.yaml").write_text(json.dumps(scenario))
    return SimpleNamespace(folder=folder, verdict=run_scenario(load_scenario(folder / "jam.yaml"), out=folder))


@pytest.fixture
def made(write_part):
    """Inspects a bar of 1000 mm with holes at some x and y of its web, and nicks at some x, against an order."""

    def inspect(drilled, ordered, nicks=(), more="", **order):
        piece = plan_piece(read_part(write_part(holes=ordered, more=more, **order)), LINE)
        section = section_of(piece.part.profile)
        cuts = [Cylinder(0.009, 0.11, pose=translation(np.array([x, y, 50]) / 1000)).solid() for x, y in drilled]
        cuts += (Box((0.003, 0.02, 0.2), pose=translation((x / 1000, 0, 0.05))).solid() for x in nicks)
        shape = solid.subtract(Bar(section, 1.0).solid(), cuts)
        return Comparison(
            Candidate("made", section, Packed.of(shape), measure(shape, section), 1.0), piece, LINE
        ).report()

    return inspect


@pytest.fixture
def report_of(jam, tmp_path):
    """Writes the report of a run that made some pieces."""

    def write(pieces):
        result = replace(jam.verdict.result, ok=all(p.ok for p in pieces), pieces=tuple(pieces), alarms=(), faults=())
        notes = Notes(pieces=tuple(piece_note(piece, LINE) for piece in pieces))
        write_report(tmp_path / "pieces.html", checked(Outcome, result.as_json(), "result", None), notes, None)
        return tmp_path / "pieces.html"

    return write


class Browser:
    """Chromium, spoken to in its DevTools protocol over a pair of pipes."""

    def __init__(self, program, profile):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags += f" disable-sync remote-debugging-pipe{' no-sandbox' * (os.geteuid() == 0)}"
        command = [program, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={profile}", "about:blank"]
        (its_input, self._out), (self._in, its_output) = os.pipe(), os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (its_input, its_output)]
        actions = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(ends, 3)]
        self._pid = os.posix_spawn(program, command, os.environ, file_actions=actions, setsid=True)
        for end in (its_input, its_output, *ends):
            os.close(end)
        self._buffer, self._count, self._session, self.events = b"", 0, {}, []

    def attach(self):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _next(self):
        while b"\0" not in self._buffer:
            assert select.select([self._in], [], [], 180)[0], "Chromium is silent"
            more = os.read(self._in, 2**20)
            assert more, "Chromium has ended"
            self._buffer += more
        text, _, self._buffer = self._buffer.partition(b"\0")
        if "method" in (message := json.loads(text)):
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self._count += 1
        message = {"id": self._count, "method": method, "params": parameters, **self._session}
        os.write(self._out, json.dumps(message).encode() + b"\0")
        while (answer := self._next()).get("id") != self._count:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, width=1200, scripts=True):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        loader = self.call("Page.navigate", url=path.as_uri())["loaderId"]
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        while not any((e["name"], e["loaderId"]) == ("load", loader) for e in self.seen("Page.lifecycleEvent")):
            self._next()

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    @property
    def complaints(self):
        kinds = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"
        return self.seen(*kinds)

    @property
    def requests(self):
        urls = (each["request"]["url"] for each in self.seen("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    def close(self):
        os.killpg(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._in)
        os.close(self._out)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium: apt install chromium")
    chromium = Browser(program, tmp_path_factory.mktemp("profile"))
    try:
        chromium.attach()
        yield chromium
    finally:
        chromium.close()
