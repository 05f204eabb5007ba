"""Takes the server's connections in, and hands each request to the part that answers it."""

from collections import Counter
from collections.abc import Callable

from cnc_bridge import fields
from cnc_bridge.connection import Connection
from cnc_bridge.control import Control
from cnc_bridge.errors import printable, unknown_name
from cnc_bridge.gate import Gate, origin_of
from cnc_bridge.joining import PEER_REQUESTS, Act, Peers
from cnc_bridge.operating import OPERATOR_REQUESTS, check_operation
from cnc_bridge.protocol import BridgeError, Message
from cnc_bridge.session import CONTROLLER_REQUESTS, Session
from cnc_bridge.shared import SharedPlant
from cnc_bridge.watching import Audience

MAX_CONNECTIONS = 32  # that are neither the controller, a peer nor a watcher
_MAX_LINGERING = 64  # that are only given time to read their last error
_OPENINGS = ("hello", "join", "watch")


class Reception:
    def __init__(self, plant: SharedPlant, control: Control, gate: Gate, fail: Callable[[BaseException], None]) -> None:
        self._plant, self._control, self._gate, self._fail = plant, control, gate, fail
        self._peers = Peers(plant, control, fail)
        self.retired = False
        self._plant_works = True
        self.audience: Audience | None = None
        self.connections: list[Connection] = []  # oldest first

    def new_connection(self) -> Connection:
        plant, control = self._plant, self._control
        session = Session(plant.plant, plant.signals, lambda hello: control.take(connection, hello), control)
        let_in = False

        def answer(request: Message) -> Message | None:
            nonlocal let_in
            if not let_in:
                if not self._gate.lets_in(connection, request):
                    return None
                let_in = True
                connection.trust(True)
            if refusal := fields.unechoable_seq(request):
                return refusal
            kind = request.get("type")
            controlling = kind in CONTROLLER_REQUESTS and connection not in self._peers.members
            try:
                if kind in _OPENINGS:
                    self._gate.check_name(connection, request)
                act = session.check(request) if controlling else self._check(connection, request)
            except BridgeError as error:
                return fields.refusal_of(request, error)
            return act()

        connection: Connection = Connection(answer, self._admit, self._release, self._fail, self._tell_of_refusal)
        return connection

    def retire(self) -> None:
        """End all but the watchers. A peer that waits gets what has happened up to now."""
        self.retired = True
        for connection in list(self._peers.members):
            connection.stop_holding()
        for connection in self._not_watching():
            connection.abort()
        if self.audience is not None:
            self.audience.freeze()

    def tell_of_failure(self, last_word: BridgeError) -> None:
        self._plant_works = False
        if self.audience is not None:
            self.audience.fail(last_word)
        for connection in (self._control.connection, *self._peers.members):
            if connection is not None:
                connection.hang_up(last_word)

    def _check(self, connection: Connection, request: Message) -> Act:
        """Refuse a request, or return what carries it out."""
        kind, member, audience = request.get("type"), self._peers.members.get(connection), self.audience
        known = (*CONTROLLER_REQUESTS, "join", *PEER_REQUESTS, *OPERATOR_REQUESTS, *(("watch",) if audience else ()))
        if not isinstance(kind, str):
            raise BridgeError("bad_message", f"a message needs a 'type', one of: {', '.join(known)}")
        if kind not in known:
            raise BridgeError("unknown_type", unknown_name("message type", kind, known))
        if kind in OPERATOR_REQUESTS:
            return check_operation(self._plant, self._control, request)
        if kind in PEER_REQUESTS:
            if member is None:
                raise BridgeError("join_required", f"only a peer can {kind}: open a connection with 'join'")
            return member.check(kind, request)
        if kind not in _OPENINGS:
            raise BridgeError("hello_required", f"only the controller can {kind}, and this is a peer")
        if member is not None or connection is self._control.connection:
            raise BridgeError(
                "repeated_hello", f"a {'peer' if member else 'controller'} needs a second connection to {kind}"
            )
        if kind == "watch" and audience is not None:
            return lambda: audience.admit(connection, request)
        return self._peers.check_join(connection, request)

    def _tell_of_refusal(self, connection: Connection, error: Message) -> None:
        try:
            if self._plant_works:
                self._control.notify(printable(f"refused {connection.host} ({error['code']}): {error['message']}"))
        except BaseException as failure:
            self._fail(failure)

    def _not_watching(self) -> list[Connection]:
        return [each for each in self.connections if not each.ended and each not in (self.audience or ())]

    def _admit(self, connection: Connection) -> None:
        self.connections.append(connection)
        connection.closed.add_done_callback(lambda _: self.connections.remove(connection))
        if self.retired:
            connection.abort()
            return
        self._gate.greet(connection)
        # The oldest from the most crowded address gives way, so that silent connections cannot lock anyone out.
        seated = (self._control.connection, *self._peers.members)
        waiting = [other for other in self._not_watching() if other not in seated]
        if len(waiting) > MAX_CONNECTIONS:
            origins = [origin_of(other) for other in waiting]
            [(crowded, _)] = Counter(origins).most_common(1)
            message = f"over {MAX_CONNECTIONS} connections have not said hello, and this is the oldest"
            waiting[origins.index(crowded)].hang_up(BridgeError("too_many_connections", message))
        for lingering in [other for other in self.connections if other.ended][:-_MAX_LINGERING]:
            lingering.abort()

    def _release(self, connection: Connection) -> None:
        try:
            if connection is self._control.connection:
                self._control.vacate(self._plant_works)
            elif connection in self._peers.members:
                self._peers.leave(connection, self._plant_works)
        except BaseException as error:
            self._fail(error)
