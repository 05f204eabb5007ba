"""What peers and operators ask and are told, whatever carries the frames."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

from cnc_bridge.link import names_of, read_events, reading
from cnc_bridge.plant import Event, Value
from cnc_bridge.protocol import VERSION, Clock, Message
from cnc_bridge.timing import Timing


@dataclass(frozen=True)
class Status:
    running: bool  # the plant's own realtime clock
    controller: str | None  # its name
    clock: Clock | None  # the controller's
    peers: tuple[str, ...]
    owners: Mapping[str, str]  # input to owner, by `device.signal`
    forced: Mapping[str, Value]
    overruns: int
    resets: int
    faults: tuple[str, ...] = ()  # the text of each that is active


@dataclass(frozen=True)
class Change:
    time: float  # simulated seconds
    values: dict[str, Value]  # only those that changed


@dataclass(frozen=True)
class Report:
    time: float
    values: dict[str, Value]  # all that are subscribed to
    changes: tuple[Change, ...]  # since the last report, oldest first; they end at `values`
    lost: int  # cycles whose changes of bools and ints were dropped, because the peer was slow to ask
    events: tuple[Event, ...]
    pending: int  # cycles until the peer's writes are all applied
    status: Status


@dataclass(frozen=True)
class Pong:
    version: int
    cycle: float  # seconds
    time: float
    status: Status
    timing: Timing
    unforced: Mapping[str, Value]  # what each forced signal would be if it were released


def join_request(
    name: str,
    inputs: Iterable[str] | None,
    clock: bool,
    subscribe: Iterable[str] | None,
    token: str | None,
    watchdog: float | None,
) -> Message:
    optional = {"inputs": names_of(inputs), "subscribe": names_of(subscribe), "token": token, "watchdog": watchdog}
    return {"type": "join", "version": VERSION, "name": name, "clock": clock, **optional}


def read_report(reply: Message) -> Report:
    with reading("report"):
        changes = tuple(Change(change["time"], change["values"]) for change in reply["changes"])
        events, status = read_events(reply), _read_status(reply)
        return Report(reply["time"], reply["values"], changes, reply["lost"], events, reply["pending"], status)


def read_pong(reply: Message) -> Pong:
    with reading("pong"):
        timing = Timing(*(reply["timing"][field.name] for field in fields(Timing)))
        return Pong(reply["version"], reply["cycle"], reply["time"], _read_status(reply), timing, reply["unforced"])


def read_forced(reply: Message) -> dict[str, Value]:
    with reading("list of forced signals"):
        return dict(reply["forced"].items())


def _read_status(reply: Message) -> Status:
    keys: Message = {field.name: reply[field.name] for field in fields(Status) if field.name != "faults"}
    keys["peers"] = tuple(keys["peers"])
    return Status(**keys, faults=tuple(reply.get("faults", ())))  # an older plant has none
