"""What the commands share: the scene with its overrides, and Ctrl-C."""

import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event as Flag
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.scene.document import parse_document
from plantsim.scene.loader import load_scene
from plantsim.scene.model import Scene


def overrides_of(arguments: Namespace) -> dict[str, Any]:
    overrides: dict[str, Any] = {}
    for text in arguments.set:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise InputError(f"--set takes NAME=VALUE, not {text!r}")
        overrides[name] = parse_document(value, f"override {name}")
    if arguments.seed is not None:
        if "seed" in overrides:
            raise InputError("give the seed once, with --seed or with --set")
        overrides["seed"] = arguments.seed
    if engine := getattr(arguments, "engine", None):
        if "physics_engine" in overrides:
            raise InputError("give the engine once, with --engine or with --set")
        if getattr(arguments, "mode", None) == "kinematics":
            raise InputError(f"--engine {engine} is for physics mode; kinematics mode has no engine")
        overrides["physics_engine"] = engine
    return overrides


def scene_of(arguments: Namespace) -> Scene:
    return load_scene(arguments.scene, overrides_of(arguments))


@contextmanager
def stop_on_signal() -> Iterator[Flag]:
    """Ctrl-C and `kill` ask the run to stop. It then brakes, inspects and reports as at any other end."""
    stop = Flag()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
