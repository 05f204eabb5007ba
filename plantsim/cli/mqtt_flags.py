"""The flags for a broker, of `serve` and of `view`. Nothing heavy is imported before it is used."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from cnc_bridge.errors import InputError
from plantsim.cli.values import refuse

if TYPE_CHECKING:
    from cnc_bridge.adapters.mqtt.broker import Broker
    from plantsim.monitoring.settings import Mqtt

_TLS = ("--mqtt-ca", "--mqtt-cert", "--mqtt-key")
ACCESS = ("--mqtt-user", "--mqtt-password-file", *_TLS)


def add_flags(serve: ArgumentParser) -> None:
    add = serve.add_argument_group("MQTT").add_argument
    add("--mqtt", metavar="URL", help="publish the plant to the broker at mqtt[s]://HOST[:PORT][/PREFIX]")
    add("--mqtt-rate", type=float, metavar="N", help="at most so many messages a second for a signal (default: 10)")
    add("--mqtt-no-view", action="store_true", default=None, help="publish no geometry for viewers")
    add("--mqtt-write", action="append", metavar="INPUT", help="let it be set by MQTT; * is any text; may be repeated")
    _add_access(add)


def add_view_flags(view: ArgumentParser) -> None:
    _add_access(view.add_argument_group("with --connect mqtt[s]://...").add_argument)


def _add_access(add: Callable[..., object]) -> None:
    for flag, metavar, text in (
        ("user", "NAME", "the user's name at the broker"),
        ("password-file", "FILE", "holds the password (default: the variable PLANTSIM_MQTT_PASSWORD)"),
        ("ca", "FILE", "trust these certificates in place of the system's"),
        ("cert", "FILE", "a client certificate to show to the broker"),
        ("key", "FILE", "its key, unless that is in the same file"),
    ):
        add(f"--mqtt-{flag}", metavar=metavar, help=text)


def adapter_of(arguments: Namespace) -> "Mqtt | None":
    if arguments.mqtt is None:
        refuse(arguments, ("--mqtt-rate", "--mqtt-no-view", "--mqtt-write", *ACCESS), "needs --mqtt")
        return None
    from plantsim.monitoring.settings import Mqtt

    rate = Mqtt.rate if arguments.mqtt_rate is None else arguments.mqtt_rate
    return Mqtt(
        broker_of(arguments.mqtt, arguments), rate, not arguments.mqtt_no_view, tuple(arguments.mqtt_write or ())
    )


def broker_of(url: str, arguments: Namespace) -> "Broker":
    from cnc_bridge.adapters.mqtt.broker import find_password, parse_url

    broker, user = parse_url(url), arguments.mqtt_user
    if not broker.tls:
        refuse(arguments, _TLS, "needs an address that starts with mqtts://")
    if arguments.mqtt_cert is None:
        refuse(arguments, ["--mqtt-key"], "needs --mqtt-cert")
    if user is None:
        refuse(arguments, ["--mqtt-password-file"], "needs --mqtt-user")
    elif not (0 < len(user) <= 1000 and user.isprintable()):
        raise InputError("--mqtt-user takes 1 to 1,000 printable characters")
    broker = replace(
        broker,
        user=user,
        password=find_password(arguments.mqtt_password_file) if user else None,
        authority=arguments.mqtt_ca,
        certificate=arguments.mqtt_cert,
        key=arguments.mqtt_key,
    )
    if broker.tls:
        broker.tls_context()
    return broker
