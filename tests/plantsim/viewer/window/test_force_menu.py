"""Forcing in the real window, on a served plant."""

import pytest

from cnc_bridge import Client
from cnc_bridge.access import Access
from cnc_bridge.server import ServerThread
from plantsim import Simulation, load_scene
from plantsim.live.feed import Feed
from plantsim.live.gallery import Gallery
from plantsim.recording.recorder import Recorder

VIOLET, TOKEN = "#731f99", "a-token-of-some-length"


def counted(count):
    """That the top bar has been drawn with this count."""
    return f"any(text.endswith(' {count} FORCED') for text in texts)"


@pytest.fixture
def served(puppet, cell):
    with (
        Simulation(load_scene(cell), "kinematics") as plant,
        Feed(plant) as feed,
        ServerThread(plant, port=0, watchers=Gallery(feed), access=Access(TOKEN)) as server,
        Client(*server.address, token=TOKEN) as controller,
    ):
        puppet(f"open_window(connect(*{server.address}, token={TOKEN!r}, forcing=True))")
        yield plant, controller
        puppet("close_window()")


def test_signals_are_forced_marked_counted_listed_and_released(puppet, served):
    user, (plant, controller) = puppet, served
    user.click("Signals")
    assert "forced" not in user("controls")
    user.click("eye.blocked/lock")
    user.click("eye.blocked/On")
    user.until(counted(1))
    assert controller.cycle().values["eye.blocked"] is True
    user.do("mousemove", *user.place("eye.rises/row"), "mousedown", 3, "mouseup", 3)
    user("window.draw(), window.draw()")
    user.do("type", "--delay", 1, "41")
    user.press("Return")
    user.until(counted(2))
    assert (plant.forced, user("state.plots")) == ({"eye.blocked": True, "eye.rises": 41}, [])
    user.point((500, 300))
    assert min(user.count(VIOLET, "forced"), user.count(VIOLET, "eye.blocked/row")) > 500
    assert user.count(VIOLET, "eye.falls/row") == 0
    user.press("b")
    user.click("forced")
    assert [name for name in user("controls") if name.endswith("/row")] == ["eye.blocked/row", "eye.rises/row"]
    user.click("eye.blocked/lock")
    user.click("eye.blocked/Release")
    user.until(counted(1))
    assert controller.cycle().values["eye.blocked"] is False
    user.click("Signals/Release all")
    user.until("'forced' not in controls")
    assert (plant.forced, user.count(VIOLET, "eye.rises/row")) == ({}, 0)
    user("source.forcer.force('x.speed', -1)")
    user.until("source.status.startswith('Refused') and 'at least 0' in source.status")


def test_a_replay_has_the_marks_and_nothing_to_force_with(replay, cell, tmp_path):
    with Simulation(load_scene(cell), "kinematics") as plant:
        recorder = Recorder(plant, tmp_path / "recording.mcap")
        plant.force("eye.blocked", True)
        plant.advance()
        recorder.close()
    user = replay(tmp_path / "recording.mcap")
    user.click("Signals")
    assert user.count(VIOLET, "eye.blocked/row") == 0
    user.press("End")
    assert min(user.count(VIOLET, "forced"), user.count(VIOLET, "eye.blocked/row")) > 500
    assert not [name for name in user("controls") if name.endswith(("/lock", "Release all"))]
