"""The flags of `plantsim serve` for access, sharing and adapters. Nothing heavy is imported before it is used."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from cnc_bridge.watchdog import DEFAULT_WATCHDOG
from plantsim.cli import modbus_flags, mqtt_flags, opcua_flags
from plantsim.cli.shared_flags import add_token_flag
from plantsim.cli.values import seconds

if TYPE_CHECKING:
    from plantsim.serving import Service

# Each has `add_flags(parser)`, and `adapter_of(arguments)`, which gives an Adapter or None.
_ADAPTER_FLAGS = (modbus_flags, opcua_flags, mqtt_flags)


def add_serve_flags(serve: ArgumentParser) -> None:
    serve.add_argument(
        "--owner",
        action="append",
        default=[],
        type=_owner,
        metavar="PARTY=INPUTS",
        help="reserve inputs for controller, modbus, opcua, mqtt or a peer, as in 'modbus=belt.*'; may be repeated",
    )
    serve.add_argument(
        "--watchdog",
        type=seconds,
        metavar="S",
        help=f"stop a realtime controller's drives after this silence; 0 never does (default: {DEFAULT_WATCHDOG})",
    )
    access = serve.add_argument_group("access")
    add_token_flag(access)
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
        module.add_flags(serve)


def service_of(arguments: Namespace) -> "Service":
    from cnc_bridge.access import Access, AllowList, find_token
    from plantsim.serving import Service

    owners: dict[str, list[str]] = {}
    for party, patterns in arguments.owner:
        owners.setdefault(party, []).extend(patterns)
    adapters = [module.adapter_of(arguments) for module in _ADAPTER_FLAGS]
    return Service(
        host=arguments.host,
        port=arguments.port,
        once=arguments.once,
        access=Access(find_token(arguments.token_file), AllowList(arguments.allow), arguments.insecure),
        owners=owners,
        watchdog=arguments.watchdog,
        adapters=tuple(adapter for adapter in adapters if adapter),
    )


def _owner(text: str) -> tuple[str, list[str]]:
    party, _, inputs = text.partition("=")
    patterns = [pattern.strip() for pattern in inputs.split(",")]
    if not (party.strip() and all(patterns)):
        raise ArgumentTypeError(f"give a party and its inputs, as in 'modbus=belt.*,gate.extend', not {text[:80]!r}")
    return party.strip(), patterns
