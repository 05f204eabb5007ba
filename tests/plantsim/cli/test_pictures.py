"""Screenshots and videos, from each way in. They are decoded again, and judged by where the ball is."""

import json
import resource
import shutil
import signal
import tempfile
from threading import Event as Flag
from threading import Thread

import av
import numpy as np
import pytest
from PIL import Image

import plantsim
from cnc_bridge import Client

SMALL = ("--size", "160x120", "--quality", "fast")


@pytest.fixture(autouse=True)
def without_display(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def one_trial(monkeypatch, surface):
    monkeypatch.setattr("plantsim.viewer.pictures.find_surface", lambda panels: surface)


@pytest.fixture(scope="module")
def surface():
    from plantsim.viewer.display import find_surface

    return find_surface()


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def frames(path):
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]


def ball_row(pixels):
    rows, _ = np.nonzero(np.minimum(pixels[..., 0], pixels[..., 2]) > pixels[..., 1] + 50)
    return rows.mean() if len(rows) > 10 else None


def has_table(pixels):
    return (pixels[..., 1] > np.maximum(pixels[..., 0], pixels[..., 2]) + 50).sum() > 10


def test_a_runs_pictures_show_the_fall_and_change_nothing(command, fall, recorded, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    flags = ("--screenshot", "s.png", "--at", 0.2, "--video", "v.mp4", "--fps", 10, "--to", 0.4, *SMALL)
    done = command("run", fall, "--duration", 0.5, "--json", *flags)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["trace"] == json.loads((recorded / "result.json").read_text())["trace"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s.png", "v.mp4"]
    film = frames("v.mp4")
    rows = np.array([ball_row(frame) for frame in film])
    assert (rows - rows[0]) / (rows[-1] - rows[0]) == pytest.approx(np.arange(5) ** 2 / 16, abs=0.03)  # a pixel
    assert picture("s.png").shape == (120, 160, 3)
    assert ball_row(picture("s.png")) == pytest.approx(rows[2], abs=1)
    assert np.abs(film[0] - film[1])[-20:, -50:].max() > 100  # the stamp


def test_a_scene_stands_at_its_start_and_a_recording_at_its_end(command, fall, recorded, tmp_path):
    renamed = tmp_path / "looks-like-a-scene.yaml"
    renamed.write_bytes((recorded / "recording.mcap").read_bytes())
    done = command("view", fall, "--screenshot", "start.png", "--size", "161x121", "--json")
    assert json.loads(done.stdout) == {
        "ok": True,
        "warnings": [],
        "alarms": [],
        "screenshot": "start.png",
        "video": None,
    }
    assert command("view", renamed, "--screenshot", "end.png", "--hide", "t*", *SMALL).returncode == 0
    assert command("view", fall, "--screenshot", "later.png", "--at", 0.5, *SMALL).returncode == 0
    start, end, later = map(picture, ("start.png", "end.png", "later.png"))
    assert ball_row(start) < 50 < 70 < ball_row(end) == pytest.approx(ball_row(later), abs=1)
    assert (start.shape, has_table(start), has_table(end)) == ((121, 161, 3), True, False)


def test_the_camera_follows_and_a_plot_brings_the_panels(command, recorded):
    done = command("view", recorded, "--video", "v.gif", "--follow", "ball", "--fps", 5, "--to", 9, *SMALL)
    assert "the video ends with the run at 0.5 s" in done.stderr
    assert [ball_row(frame) for frame in frames("v.gif")] == pytest.approx([60] * 4, abs=4)
    command("view", recorded, "--screenshot", "s.png", "--plot", "x.position", "--size", "800x500", "--quality", "fast")
    pixels = picture("s.png")
    assert (has_table(pixels), pixels[250, 5].max() < 70, pixels[-5, 400].max() < 70) == (True, True, True)


def test_a_served_plant_is_pictured_beside_its_controller(command, fall):
    stop, listens, addresses = Flag(), Flag(), []
    options = {"port": 0, "stop": stop, "listening": lambda *address: (addresses.append(address), listens.set())}
    server = Thread(target=plantsim.serve, args=(fall,), kwargs=options)
    server.start()
    try:
        assert listens.wait(60)
        watch = ("view", "--connect", "{}:{}".format(*addresses[0]), *SMALL)
        with Client(*addresses[0]) as client:
            assert command(*watch, "--screenshot", "start.png").returncode == 0
            for _ in range(50):
                client.cycle()
            assert command(*watch, "--video", "v.mp4", "--duration", 0.2).returncode == 0
            assert client.cycle().time == 0.51
    finally:
        stop.set()
        server.join()
    assert ball_row(picture("start.png")) < 50
    assert [ball_row(frame) > 70 for frame in frames("v.mp4")] == [True] * 5


def test_a_picture_that_fails_leaves_the_result_and_a_plant_that_ends_empty_is_shown_at_work(command, tmp_path):
    flags = ("--set", "controller.batch=1", "--mode", "kinematics", "--in-process", "--json", "--out", "out")
    done = command("run", "sorting-conveyor", *flags, "--screenshot", "s.png", "--at", 9999)
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (1, True)
    assert "error: --at 9999 is after the end" in done.stderr
    assert (plantsim.check("out")["run_ok"], (tmp_path / "s.png").exists()) == (True, False)
    end = json.loads(done.stdout)["simulated_s"]
    told = [command("view", "out", "--screenshot", "s.png", *at, *SMALL).stderr for at in ((), ("--at", "end"))]
    assert [float(line.split()[-2]) for line in told] == pytest.approx([end / 2, end], abs=0.01)


def test_an_older_recording_is_never_pictured_for_a_run_that_left_none(command, fall, recorded):
    shutil.copytree(recorded, "out")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        done = command("run", fall, "--duration", 0.1, "--out", "out", "--screenshot", "s.png", *SMALL)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (done.returncode, plantsim.check("out")["elapsed_s"]) == (1, 0.5)
    assert "no whole recording of the run" in done.stderr


def test_ctrl_c_ends_serve_with_its_pictures_and_a_second_one_gives_up_the_video(start, fall, tmp_path):
    (tmp_path / "v.mp4").write_text("older")
    flags = ("--screenshot", "s.png", "--video", "v.mp4", "--speed", "1/256", "--fps", 120, *SMALL)
    server = start("serve", fall, "--port", 0, "--json", *flags)
    with Client(port=int(server.stdout.readline().removeprefix("listening on 127.0.0.1:"))) as client:
        for _ in range(100):
            client.cycle()
    server.send_signal(signal.SIGINT)
    assert json.loads(server.stdout.readline())["simulated_s"] == 1
    assert "wrote s.png" in server.stderr.readline()
    server.send_signal(signal.SIGINT)
    assert (server.wait(120), server.stderr.read()) == (
        1,
        "plantsim: error: v.mp4: not written, as it was interrupted\n",
    )
    assert (sorted(path.name for path in tmp_path.iterdir()), (tmp_path / "v.mp4").read_text()) == (
        ["s.png", "v.mp4"],
        "older",
    )
    assert ball_row(picture("s.png")) > 70


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run SCENE --duration 1 --camera top", "--camera needs --view, --screenshot or --video"),
        ("run SCENE --duration 1 --view --panels", "--panels needs --screenshot or --video"),
        ("run SCENE --duration 1 --video v.mp4 --at 0", "a video takes --from and --to"),
        ("run SCENE --duration 1 --screenshot s.png --from 0", "--from needs --video"),
        ("run SCENE --duration 1 --screenshot s.png --speed 2", "--speed needs a window or --video"),
        ("run SCENE --duration 1 --video v.mp4 --speed max", "a video needs a number"),
        ("run SCENE --duration 1 --video v.mp4 --from 2", "--from 2 is after the end, which is at 1 s"),
        ("run SCENE --duration 1 --video v.mp4 --from 1 --to 0.5", "--to must be later"),
        ("run SCENE --duration 1 --screenshot s.jpg", "s.jpg: a screenshot's name ends in .png"),
        ("run SCENE --duration 1 --screenshot absent/s.png", "absent/s.png: cannot be written"),
        ("run SCENE --duration 1 --screenshot s.png --camera sde", "did you mean 'side'"),
        ("run SCENE --duration 1 --screenshot s.png --follow bal", "did you mean 'ball'"),
        ("run SCENE --duration 1 --screenshot s.png --plot x.positon", "did you mean 'x.position'"),
        ("serve SCENE --port 0 --view --speed 2", "the controller sets the pace"),
        ("view", "give one thing to view"),
        ("view SCENE --connect localhost:0", "give one thing to view"),
        ("view --connect :1", "HOST:PORT"),
        ("view --connect localhost:0 --seed 0", "--seed is not for --connect"),
        ("view SCENE --duration 1", "--duration needs --screenshot or --video"),
        ("view SCENE --at 1", "--at needs --screenshot"),
        ("view SCENE --size 10x10", "each from 64 to 7680"),
        ("view SCENE --speed 1/0", "a speed is max, or a number"),
        ("view SCENE --at nan", "a time is a number"),
        ("view SCENE --overlay contact", "did you mean 'contacts'"),
        ("view RECORDING --mode physics", "--mode is for a scene"),
        ("view RECORDING --screenshot s.png --at 0.6", "--at 0.6 is after the end, which is at 0.5 s"),
        ("view . --screenshot s.png", "this folder holds no recording.mcap"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(command, fall, recorded, tmp_path, words, cause):
    done = command(*({"SCENE": fall, "RECORDING": recorded}.get(word, word) for word in words.split()))
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in done.stderr.splitlines()[-1]
