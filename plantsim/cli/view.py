"""`plantsim view`, of a recording or of a running plant. Neither needs an engine; a scene has a module of its own."""

import json
from argparse import Namespace
from contextlib import closing
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.cli import console
from plantsim.cli.drawing import onlooker
from plantsim.cli.mqtt_flags import ACCESS, broker_of
from plantsim.cli.values import refuse
from plantsim.cli.viewer_flags import check_viewer_flags, picture_order, view_options
from plantsim.recording.finding import is_recording
from plantsim.snapshots.source import Source
from plantsim.viewer.display import require_window
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.order import USUAL_DURATION, PictureOrder, within
from plantsim.viewer.pictures import Pictures

_OF_A_SCENE = ("--set", "--seed", "--plugin", "--mode", "--engine", "--stock", "--out")


def execute(arguments: Namespace) -> int:
    if (arguments.file is None) == (arguments.connect is None):
        raise InputError("give one thing to view: a scene, a recording, or --connect HOST:PORT")
    options, order = view_options(arguments), picture_order(arguments)
    if not isinstance(arguments.connect, str):
        refuse(arguments, ACCESS, "needs --connect mqtt://...")
    if not isinstance(arguments.connect, tuple):
        refuse(arguments, ["--token-file"], "needs --connect HOST:PORT")
    if arguments.allow_forcing and (order or not isinstance(arguments.connect, tuple)):
        raise InputError("--allow-forcing is for a window with --connect HOST:PORT")
    if arguments.connect:
        outcome = _watch(arguments, options, order)
    elif is_recording(arguments.file):
        outcome = _replay(arguments, options, order)
    else:
        from plantsim.cli.view_scene import view_scene

        outcome = view_scene(arguments, options, order)
    if arguments.json:
        print(json.dumps({**outcome, "screenshot": arguments.screenshot, "video": arguments.video}))
    return 0 if outcome["ok"] else 1


def _replay(arguments: Namespace, options: ViewOptions, order: PictureOrder | None) -> dict[str, Any]:
    from plantsim.recording.reader import open_recording
    from plantsim.recording.replay import Replay

    refuse(arguments, _OF_A_SCENE, "is for a scene, and this is a recording")
    refuse(arguments, ["--duration"], "is not for a recording, which takes --at, --from and --to")
    check_viewer_flags(arguments, window=not order, seeks=True)
    with open_recording(arguments.file) as recording, closing(Replay(recording)) as replay:
        pictures = _prepare(options, order)
        warnings = [recording.notice] if recording.notice else []
        for warning in warnings:
            console.warn(warning)
        if pictures:
            with onlooker() as user:
                pictures.of_recording(replay, user)
        else:
            assert replay.timeline and replay.clock
            replay.timeline.seek(within("--at", arguments.at or 0.0, recording.end))
            replay.clock.set(paused=arguments.at is not None, speed=arguments.speed or 1.0)
            _show(replay, options)
    return {"ok": True, "warnings": warnings}


def _watch(arguments: Namespace, options: ViewOptions, order: PictureOrder | None) -> dict[str, Any]:
    refuse(arguments, (*_OF_A_SCENE, "--at", "--from", "--to", "--speed"), "is not for --connect, which only watches")
    if not order:
        refuse(arguments, ["--duration"], "needs --screenshot or --video")
    check_viewer_flags(arguments, window=not order)
    pictures = _prepare(options, order)
    with closing(_connect(arguments)) as plant:
        if not pictures:
            _show(plant, options)
            return {"ok": True, "warnings": []}
        usual = USUAL_DURATION if arguments.video else 0.0
        with onlooker() as user:
            pictures.of_running_plant(plant, usual if arguments.duration is None else arguments.duration, user)
        ok, warnings = not plant.stale, [plant.status] if plant.stale or plant.ended else []
    for warning in warnings:
        console.warn(warning)
    return {"ok": ok, "warnings": warnings}


def _connect(arguments: Namespace) -> Source:
    if not isinstance(arguments.connect, str):
        from cnc_bridge.access import find_token
        from plantsim.live.connecting import connect

        return connect(*arguments.connect, token=find_token(arguments.token_file), forcing=arguments.allow_forcing)
    from cnc_bridge.adapters.process import check_installed
    from plantsim.monitoring.settings import Mqtt

    broker = broker_of(arguments.connect, arguments)
    check_installed(Mqtt(broker))
    from plantsim.monitoring.following import follow

    return follow(broker)


def _prepare(options: ViewOptions, order: PictureOrder | None) -> Pictures | None:
    if order is None:
        require_window()
        return None
    pictures = Pictures(order, options)
    pictures.check_files()
    return pictures


def _show(source: Source, options: ViewOptions) -> None:
    from plantsim.viewer.window.showing import show

    show(source, options)
