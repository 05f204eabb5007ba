"""Runs a page's commands one after another, in this process, so that the product is imported only once."""

import io
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections import deque
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise

import pytest

from plantsim.cli import main

from .outcomes import check_ending, stamp, written
from .user_files import provide

LOOPBACK = "127.0.0.1"
CLIENT = re.compile(r"plantsim (control|ping|force|release|(view|signals) .*--connect)\b|mbpoll |mosquitto_")


class Output(io.StringIO):
    """Calls `act` once, with all that is printed by then, when a line that starts with `cue` comes."""

    def __init__(self, cue=None, act=None):
        super().__init__()
        self.cue, self._act = cue, act

    def write(self, text):
        count = super().write(text)
        if self.cue and text.startswith(self.cue):
            self.cue = None
            self._act(self.getvalue())
        return count


def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


class Terminal:
    """A server lasts for the clients that follow it on the page, and then gets a Ctrl-C; `control` gets one early.

    Each address is replaced by a free port on loopback, and a broker's by the one that `broker()` starts.
    """

    def __init__(self, commands, broker):
        self._waiting, self._broker = deque(commands), broker
        self._ports = {}

    def run_all(self):
        while self._waiting:
            self._run(self._waiting.popleft())

    def _run(self, command):
        words = shlex.split(command)
        provide(word for before, word in pairwise(words) if before != "--out")
        if words[0] == "cd":
            os.chdir(words[1])
            return
        words = self._on_loopback(words, CLIENT.match(command))
        before = {path: stamp(path) for path in written(command)}
        status, printed = (self._plantsim if words[0] == "plantsim" else self._peer)(words)
        check_ending(command, status, printed)
        assert [path for path in before if stamp(path) in (None, before[path])] == [], f"not written by: {command}"

    def _plantsim(self, words):
        cues = {"serve": ("listening on ", self._serve_clients), "control": ("[#", ctrl_c)}  # a tenth of its job
        output = Output(*cues.get(words[1], ()))
        with redirect_stdout(output), redirect_stderr(output):
            status = main(words[1:])
        assert output.cue is None, output.getvalue()
        return status, output.getvalue()

    def _peer(self, words):
        if not shutil.which(words[0]):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {words[0]}: run tools/packages peers")
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
        return done.returncode, done.stdout + done.stderr

    def _serve_clients(self, printed):
        """The plant has a thread of its own, and answers meanwhile."""
        self._ports = dict(re.findall(r"^(\w*) ?listening on \S+:(\d+)$", printed, re.MULTILINE))
        while self._waiting and CLIENT.match(self._waiting[0]):
            self._run(self._waiting.popleft())
        self._ports = {}
        ctrl_c()

    def _on_loopback(self, words, client):
        words = [re.sub(r"^mqtts?://[^/]*", lambda _: self._broker().url, word) for word in words]
        assert "--scheduler" not in words, "a cluster is on other machines"
        if words[1] == "serve":
            free = [part for flag in ("--modbus", "--opcua") if flag in words for part in (flag, "0")]
            return [*words, *free, "--host", LOOPBACK, "--port", "0"]
        if not client:
            return words
        assert self._ports, "the page starts no server for this client"
        if words[0] == "mbpoll":
            assert LOOPBACK in words
            words[words.index("-p") + 1] = self._ports["modbus"]
            return words
        if words[0] != "plantsim":
            return [*words, *self._broker().address]
        by_broker = any(word.startswith("mqtt://") for word in words)
        return words if by_broker else [*words, "--connect", f"{LOOPBACK}:{self._ports['']}"]
