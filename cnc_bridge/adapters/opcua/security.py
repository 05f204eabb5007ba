"""Who may connect, and how. All of it is read and checked before the slow import of asyncua."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cnc_bridge.access import AllowList, is_loopback, require_protection
from cnc_bridge.adapters.adapter import Served
from cnc_bridge.adapters.opcua.certificates import Identity, kept_identity, read_identity
from cnc_bridge.adapters.opcua.settings import OpcUa
from cnc_bridge.adapters.opcua.trust import TrustFolder
from cnc_bridge.adapters.opcua.users import User, read_users
from cnc_bridge.errors import InputError


@dataclass(frozen=True)
class Security:
    allow: AllowList
    users: Mapping[str, User]  # with none, clients are anonymous
    identity: Identity | None  # with one, every session is signed
    trust: TrustFolder | None


def read_security(settings: OpcUa, served: Served) -> Security:
    allow = AllowList(served.allow)
    # The server's own certificate protects nothing: any client can make itself one.
    protected = bool(allow or settings.users or settings.trust or served.insecure)
    remedy = "give --opcua-users, --opcua-trust or --allow, or waive it with --insecure"
    require_protection(settings.host, protected, "the OPC UA server", remedy)
    if settings.users and not (settings.certificate or settings.pki or served.insecure or is_loopback(settings.host)):
        raise InputError(
            "OPC UA passwords would cross the network in the clear; "
            "give --opcua-pki DIR to have a certificate made, or waive it with --insecure"
        )
    users = read_users(Path(settings.users)) if settings.users else {}
    identity = None
    if settings.certificate and settings.key:
        identity = read_identity(Path(settings.certificate), Path(settings.key))
    elif settings.pki:
        identity = kept_identity(Path(settings.pki), settings.host)
    return Security(allow, users, identity, TrustFolder(Path(settings.trust)) if settings.trust else None)
