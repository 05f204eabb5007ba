"""The start of an adapter's process. Its standard input and output are pipes to the parent."""

import asyncio
import os
import pickle
import signal
import sys
import traceback
from importlib import import_module
from typing import IO

from cnc_bridge.adapters.adapter import Adapter, Served
from cnc_bridge.adapters.parent import Parent
from cnc_bridge.errors import InputError
from cnc_bridge.protocol import BridgeError


async def _run(settings: Adapter, served: Served, orders: IO[bytes], reports: IO[bytes]) -> int:
    parent = Parent(served, orders, reports)
    try:
        try:
            module = import_module(settings.module)
        except ImportError as error:
            raise InputError(f"{settings.name} cannot start: {error}; {how_to_install(settings)}") from None
        await module.run(settings, parent)
    except InputError as error:
        parent.report("refused", (error.cause, error.path, error.line))
        return 2
    except (BridgeError, ConnectionError) as error:
        if not await parent.is_ending():
            parent.report("failed", str(error))
            return 1
    except Exception as error:
        traceback.print_exc()
        parent.report("failed", f"{type(error).__name__}: {error}")
        return 1
    return 0


def how_to_install(settings: Adapter) -> str:
    return f"install plantsim with the extra [{settings.name}]"


def main() -> None:
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a library that prompts must not eat the orders
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        settings, served = pickle.load(orders)
    except (EOFError, pickle.UnpicklingError):  # the parent has gone already
        os._exit(1)
    status = asyncio.run(_run(settings, served, orders, reports))
    sys.stderr.flush()
    os._exit(status)  # a library's threads must not keep the process


if __name__ == "__main__":
    main()
