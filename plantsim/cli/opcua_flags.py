"""The flags of `plantsim serve` for the OPC UA server."""

from argparse import ArgumentParser, Namespace

from cnc_bridge.adapters.opcua.settings import DEFAULT_PORT, DEFAULT_WATCHDOG, OpcUa
from cnc_bridge.errors import InputError
from plantsim.cli.addresses import listening_address

_PATHS = {
    "users": ("FILE", "lines of name:password; anonymous clients are then refused"),
    "pki": ("DIR", "make a certificate and key in this folder once, and take only signed or encrypted sessions"),
    "certificate": ("FILE", "a certificate of your own in place of --opcua-pki, as DER or PEM"),
    "key": ("FILE", "the private key of --opcua-certificate"),
    "trust": ("DIR", "take only clients whose certificates, or whose issuers', are in this folder"),
}


def add_flags(serve: ArgumentParser) -> None:
    group = serve.add_argument_group("OPC UA")
    group.add_argument(
        "--opcua",
        nargs="?",
        const=str(DEFAULT_PORT),
        type=listening_address,
        metavar="[HOST:]PORT",
        help=f"serve the signals over OPC UA (default port: {DEFAULT_PORT}; 0 picks a free one)",
    )
    for name, (metavar, text) in _PATHS.items():
        group.add_argument(f"--opcua-{name}", metavar=metavar, help=text)
    group.add_argument(
        "--opcua-watchdog",
        type=float,
        metavar="S",
        help=f"stop the drives of a client that is silent for so long (default: {DEFAULT_WATCHDOG:g}); "
        "0 waits for its session's timeout",
    )


def adapter_of(arguments: Namespace) -> OpcUa | None:
    given = {name: getattr(arguments, f"opcua_{name}") for name in (*_PATHS, "watchdog")}
    given = {name: value for name, value in given.items() if value is not None}
    if arguments.opcua is None:
        if given:
            raise InputError(f"--opcua-{next(iter(given))} needs --opcua")
        return None
    host, port = arguments.opcua
    return OpcUa(host=host, port=port, **given)
