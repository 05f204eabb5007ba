"""The flags of `plantsim serve` for access, sharing and adapters. Nothing heavy is imported before it is used."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plantsim.serving import Service

# Each has `add_flags(parser)`, and `adapter_of(arguments)`, which gives an Adapter or None.
_ADAPTER_FLAGS: list[str] = [
    # "plantsim.cli.modbus_flags",
    #
    # "plantsim.cli.opcua_flags",
    #
    # "plantsim.cli.mqtt_flags",
]


def add_serve_flags(serve: ArgumentParser) -> None:
    access = serve.add_argument_group("access")
    access.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="ADDRESS",
        help="take clients from this address or network only, as in 192.168.0.0/24; may be repeated",
    )
    access.add_argument(
        "--insecure", action="store_true", help="listen beyond loopback although anyone could then control the plant"
    )
    for module in _ADAPTER_FLAGS:
        import_module(module).add_flags(serve)


def service_of(arguments: Namespace) -> "Service":
    from plantsim.serving import Service

    adapters = [import_module(module).adapter_of(arguments) for module in _ADAPTER_FLAGS]
    return Service(
        host=arguments.host,
        port=arguments.port,
        once=arguments.once,
        allow=tuple(arguments.allow),
        insecure=arguments.insecure,
        adapters=tuple(adapter for adapter in adapters if adapter),
    )
