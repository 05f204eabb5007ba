"""The flags of the window, screenshots and videos, and which of them apply when. Nothing heavy is imported here."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from math import inf, nan
from pathlib import Path

from cnc_bridge.errors import InputError, unknown_name
from plantsim.cli.values import number, refuse, seconds, whole_number
from plantsim.viewer.options import OVERLAYS, STANDARD_VIEWS, ViewOptions
from plantsim.viewer.order import MAX_FPS, QUALITIES, PictureOrder

_SIDES = (64, 7680)  # pixels
_SPEEDS = (1 / 256, 1e6)
_fps = partial(whole_number, "a frame rate", 1, MAX_FPS)
_LOOKS = ("--camera", "--follow", "--hide", "--overlay", "--plot", "--size")


def add_viewer_flags(sub: ArgumentParser, window_flag: bool) -> None:
    group = sub.add_argument_group("window and pictures")
    add = group.add_argument
    if window_flag:
        add("--view", action="store_true", help="show the plant in a window")
    add("--screenshot", metavar="FILE.png", help="write a picture; it needs no display")
    add("--video", metavar="FILE", help="write a video (.mp4, .webm, .gif ...); it needs no display")
    add(
        "--camera",
        metavar="NAME",
        help=f"a view of the scene, a node or part, cut on a mill, or {', '.join(STANDARD_VIEWS)}",
    )
    add("--follow", metavar="NAME", help="keep the camera on a node or part")
    add("--hide", action="append", metavar="PATTERN", help="leave out nodes and parts; * is any text; may be repeated")
    add(
        "--overlay",
        action="append",
        type=_overlay,
        metavar="NAME",
        help=f"add one of {', '.join(OVERLAYS)}; none drops the usual ones; may be repeated",
    )
    add("--plot", action="append", metavar="SIGNAL", help="plot a signal; may be repeated")
    add("--panels", action="store_true", default=None, help="draw the window's panels in pictures too")
    add("--quality", choices=QUALITIES, help="of pictures (default: best; for a video good, or fast with no GPU)")
    add("--size", type=_size, metavar="WxH", help="in pixels (default: 1280x720)")
    add("--speed", type=_speed, metavar="X", help="times real time, such as 4, 1/16 or max")
    add("--at", type=_moment, metavar="S", help="the simulated time of the screenshot, or end")
    add("--from", type=seconds, metavar="S", help="the simulated time at which the video starts")
    add("--to", type=seconds, metavar="S", help="the simulated time at which the video ends")
    add("--fps", type=_fps, metavar="N", help=f"frames a second of the video (default: {PictureOrder.fps})")


def check_viewer_flags(arguments: Namespace, window: bool, seeks: bool = False) -> None:
    """`seeks` says whether the window can open at `--at`."""
    screenshot, video = arguments.screenshot is not None, arguments.video is not None
    if not (window or screenshot or video):
        refuse(arguments, _LOOKS, "needs --view, --screenshot or --video")
    if not (screenshot or video):
        refuse(arguments, ["--panels", "--quality"], "needs --screenshot or --video")
    if not (screenshot or (window and seeks)):
        refuse(arguments, ["--at"], "needs --screenshot" + "; a video takes --from and --to" * video)
    if not video:
        refuse(arguments, ["--from", "--to", "--fps"], "needs --video")
    if not (window or video):
        refuse(arguments, ["--speed"], "needs a window or --video")
    if video and not window and arguments.speed == inf:
        raise InputError("--speed max is for a window; a video needs a number")


def view_options(arguments: Namespace) -> ViewOptions:
    usual = ViewOptions()
    overlays = list(usual.overlays)
    for name in arguments.overlay or ():
        overlays = [] if name == "none" else [*overlays, name]
    return ViewOptions(
        size=arguments.size or usual.size,
        camera=arguments.camera,
        follow=arguments.follow,
        hide=tuple(arguments.hide or ()),
        overlays=tuple(dict.fromkeys(overlays)),
        plots=tuple(dict.fromkeys(arguments.plot or ())),
    )


def picture_order(arguments: Namespace) -> PictureOrder | None:
    if arguments.screenshot is None and arguments.video is None:
        return None
    return PictureOrder(
        screenshot=None if arguments.screenshot is None else Path(arguments.screenshot),
        video=None if arguments.video is None else Path(arguments.video),
        at=arguments.at,
        start=getattr(arguments, "from") or 0.0,
        end=arguments.to,
        fps=arguments.fps or PictureOrder.fps,
        speed=None if arguments.speed == inf else arguments.speed,
        panels=bool(arguments.panels or arguments.plot),
        quality=arguments.quality,
    )


def _moment(text: str) -> float:
    return inf if text == "end" else seconds(text)


def _speed(text: str) -> float:
    if text == "max":
        return inf
    above, slash, below = text.partition("/")
    value = number(above) / ((number(below) or nan) if slash else 1)
    if not _SPEEDS[0] <= value <= _SPEEDS[1]:
        raise ArgumentTypeError(f"a speed is max, or a number from 1/256 to {_SPEEDS[1]:,.0f}, not {text[:40]!r}")
    return value


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"([0-9]{1,5})[xX]([0-9]{1,5})", text)
    if not (sides and all(_SIDES[0] <= int(side) <= _SIDES[1] for side in sides.groups())):
        raise ArgumentTypeError(f"a size is WIDTHxHEIGHT, each from {_SIDES[0]} to {_SIDES[1]}, not {text[:40]!r}")
    return int(sides[1]), int(sides[2])


def _overlay(text: str) -> str:
    if text not in (*OVERLAYS, "none"):
        raise ArgumentTypeError(unknown_name("overlay", text, (*OVERLAYS, "none")))
    return text
