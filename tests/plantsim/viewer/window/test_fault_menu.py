"""Faults in the real window, on a served plant."""

from cnc_bridge.server import ServerThread
from plantsim import Fault, Simulation, load_scene
from plantsim.live.feed import Feed
from plantsim.live.gallery import Gallery

ORANGE = "#a34a00"


def counted(words):
    return f"any(text.endswith(' {words}') for text in texts)"


def test_faults_are_injected_marked_counted_and_cleared(puppet, cell):
    user = puppet
    with (
        Simulation(load_scene(cell), "kinematics") as plant,
        Feed(plant) as feed,
        ServerThread(plant, port=0, watchers=Gallery(feed)) as server,
    ):
        user(f"open_window(connect(*{server.address}, forcing=True))")
        user.click("Signals")
        user.click("eye.blocked/lock")
        user.click("eye.blocked/Fault")
        user.type("value/setting", "on", enter=True)
        user.until(counted("1 FAULT"))
        user("state.select('ram')")
        user("window.draw()")
        user.click("fault")
        assert "weak" not in user("controls")  # kinematics mode has no forces
        user.click("slow")
        user.type("share/setting", "2", enter=True)
        user.until("'share takes a number from 0 to 1.' in texts")
        user.type("share/setting", "0.5")
        user.click("Inject")
        user.until(counted("2 FAULTS"))
        assert plant.faults == (Fault("stuck", "eye.blocked", {"value": True}), Fault("slow", "x", {"share": 0.5}))
        user.point((500, 300))
        assert min(user.count(ORANGE, "faulty"), user.count(ORANGE, "eye.blocked/row")) > 500
        user.click("faulty")
        user.click("slow x share=0.5/clear")
        user.until(counted("1 FAULT"))
        user.click("Faults/Clear all")
        user.until("'faulty' not in controls")
        assert plant.faults == ()
        user("close_window()")
