import subprocess
import sys

from cnc_bridge import Client

AMBER = "#f2b33d"


def test_a_watched_plant_is_live_only_while_it_runs_and_its_controls_are_absent(puppet, cell):
    user = puppet
    command = [sys.executable, "-m", "plantsim", "serve", str(cell), "--port", "0", "--mode", "kinematics"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            with Client("127.0.0.1", port) as controller:
                for _ in range(500):
                    controller.cycle()
            user(f"open_plant({port}, plots=('x.position',))")
            user.point((400, 20))
            user.until("'WAITING' in texts")
            assert user.reads("no data")  # of the 5 s before the viewer came
            assert not {"Pause or go on", "Operate", "scrub"} & set(user("controls"))
            user.press("space")
            assert user.reads("The pace is set at the plant, not here")
            with Client("127.0.0.1", port, clock="realtime", watchdog=0) as controller:
                controller.cycle({"x.profile": True, "x.setpoint": 1000})
                user.until("'LIVE' in texts and 'new alarm' in controls and '1000.000 mm' in texts")
                user.click("new alarm")
                assert user("state.tab, appearance.selected") == ("Alarms", "nose")
                bright = user.view()[120:].mean()
                assert user.count(AMBER) < 2_000
                server.kill()
                user.until("'NOT LIVE' in texts")
            assert any("lost" in text for text in user("texts"))
            assert user.count(AMBER) > 10_000
            assert user.view()[120:].mean() < 0.8 * bright
        finally:
            server.kill()
            user("close_window()")
