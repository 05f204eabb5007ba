"""The flags of the Modbus server, and those of `plantsim modbus-map`."""

from argparse import ArgumentParser, Namespace

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.adapters.modbus.settings import DEFAULT_MODBUS_PORT
from plantsim.cli.addresses import listening_address
from plantsim.cli.values import refuse, seconds

_MAP = "a mapping file, in place of the default addresses"


def add_flags(serve: ArgumentParser) -> None:
    group = serve.add_argument_group("Modbus TCP")
    group.add_argument(
        "--modbus",
        nargs="?",
        const=str(DEFAULT_MODBUS_PORT),
        type=listening_address,
        metavar="[HOST:]PORT",
        help="serve PLCs over Modbus TCP (default: 127.0.0.1:%(const)s)",
    )
    group.add_argument("--modbus-map", metavar="FILE", help=_MAP)
    group.add_argument(
        "--modbus-watchdog", type=seconds, metavar="S", help="stop what a PLC has started when it is silent this long"
    )


def adapter_of(arguments: Namespace) -> Adapter | None:
    if arguments.modbus is None:
        refuse(arguments, ("--modbus-map", "--modbus-watchdog"), "needs --modbus")
        return None
    from plantsim.modbus.adapter import Modbus

    host, port = arguments.modbus
    return Modbus(host=host, port=port, map=arguments.modbus_map, watchdog=arguments.modbus_watchdog)


def add_map_flags(sub: ArgumentParser) -> None:
    sub.add_argument("--map", "--modbus-map", metavar="FILE", help=_MAP)
    sub.add_argument("--csv", metavar="FILE", help="write the address list to this file")
    sub.add_argument("--yaml", metavar="FILE", help="write the addresses as a mapping file, to keep or to edit")
