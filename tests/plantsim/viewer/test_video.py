import resource

import av
import numpy as np
import pytest

from cnc_bridge.errors import InputError
from plantsim.viewer.order import PictureOrder
from plantsim.viewer.stamp import stamped
from plantsim.viewer.video import check_video, video_file


def halves(level):
    pixels = np.empty((75, 101, 3), np.uint8)
    pixels[:40], pixels[40:] = (200, level, 40), (20, 60, 220)
    return pixels


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv", ".avi", ".webm", ".gif"])
def test_a_video_of_an_odd_size_decodes_to_its_frames(tmp_path, suffix):
    path = tmp_path / f"film{suffix}"
    with video_file(path, (101, 75), 20) as add:
        for level in range(30, 230, 20):
            add(halves(level))
    with av.open(path) as video:
        frames = list(video.decode(video=0))
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.05] * 9)
    assert (frames[0].width, frames[0].height) == ((101, 75) if suffix == ".gif" else (102, 76))
    for frame, level in zip(frames, range(30, 230, 20), strict=True):
        pixels = frame.to_ndarray(format="rgb24").astype(int)
        # The wrong colour matrix would be off by 15 and more.
        assert np.abs(pixels[[10, -1], [10, -1]] - [(200, level, 40), (20, 60, 220)]).max() <= 8
    if suffix == ".mp4":
        assert (frames[0].format.name, b"avc1" in path.read_bytes()) == ("yuv420p", True)


def test_a_video_that_is_given_up_leaves_the_older_one(tmp_path):
    path = tmp_path / "film.mp4"
    path.write_text("older")
    with pytest.raises(KeyboardInterrupt), video_file(path, (101, 75), 20) as add:
        add(halves(0))
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_a_full_disk_is_an_error_and_leaves_nothing(tmp_path, suffix, capfd):
    noise, limits = np.random.default_rng(1), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(InputError, match="too large"), video_file(tmp_path / f"f{suffix}", (128, 128), 25) as add:
            for _ in range(12):
                add(noise.integers(256, size=(128, 128, 3), dtype=np.uint8))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), capfd.readouterr().err) == ([], "")


@pytest.mark.parametrize(("name", "fps", "cause"), [("film", 25, r"\.mp4"), ("film.gif", 60, "at most 50")])
def test_what_cannot_be_encoded_is_refused(tmp_path, name, fps, cause):
    with pytest.raises(InputError, match=cause):
        check_video(tmp_path / name, fps)


@pytest.mark.parametrize(("length", "speed"), [(0, 1), (2.01, 1), (30, 1), (30.01, 2), (251, 10), (8 * 3600, 1000)])
def test_a_video_lasts_half_a_minute_at_most_and_shows_both_ends(length, speed):
    film = PictureOrder().film(length)
    times = [film.time(frame) for frame in range(film.frames)]
    assert (film.speed, times[0], times[-1]) == (speed, 0, length)
    assert len(set(times)) == len(times) <= 30 * 25 + 1


def test_too_many_frames_are_refused():
    with pytest.raises(InputError, match="raise --speed"):
        PictureOrder(speed=1 / 256).film(3600)


def test_the_stamp_keeps_to_its_corner_and_changes_with_the_time():
    blank = np.full((720, 1280, 3), 128, np.uint8)
    first, second = stamped(blank, 12.31, 10), stamped(blank, 12.32, 10)
    rows, columns = np.nonzero((first != 128).any(axis=2))
    assert (rows.min() > 660, columns.min() > 1080, (first != second).any()) == (True, True, True)
    assert stamped(blank[:64, :64], 1e7, 1 / 256, "the connection is lost " * 9).shape == (64, 64, 3)
