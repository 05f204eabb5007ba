"""The controller's side of the bridge. Importing it takes only the standard library and msgpack."""

from cnc_bridge.client import Client
from cnc_bridge.link import Link, State, Welcome
from cnc_bridge.plant import Event, SignalInfo
from cnc_bridge.protocol import DEFAULT_PORT, BridgeError

__all__ = ["DEFAULT_PORT", "BridgeError", "Client", "Event", "Link", "SignalInfo", "State", "Welcome"]
