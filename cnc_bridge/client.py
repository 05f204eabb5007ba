"""A blocking TCP client for a controller."""

from collections.abc import Iterable

from cnc_bridge.channel import Channel
from cnc_bridge.link import FramedLink, names_of
from cnc_bridge.protocol import DEFAULT_PORT, Clock, Message


class Client(FramedLink):
    """Connects to a plant and says hello. `timeout` is the longest silence to wait through, in seconds.

    `inputs` are patterns for the inputs that are its own from the start, under its `name`. `patience` is how many
    seconds it may itself be silent before it gives way to another controller, and `watchdog` how many before
    a realtime plant stops its drives (0 is never). The plant has a default for both: without `patience`, a lockstep
    controller that has cycled may pause for as long as it likes.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        clock: Clock = "lockstep",
        subscribe: Iterable[str] | None = None,
        timeout: float | None = 30.0,
        token: str | None = None,
        name: str | None = None,
        inputs: Iterable[str] | None = None,
        patience: float | None = None,
        watchdog: float | None = None,
    ) -> None:
        optional = {
            "token": token,
            "name": name,
            "inputs": names_of(inputs),
            "patience": patience,
            "watchdog": watchdog,
        }
        self._channel = Channel(host, port, timeout)
        super().__init__(clock, subscribe, {key: value for key, value in optional.items() if value is not None})

    def close(self) -> None:
        self._channel.close()

    def _exchange(self, frame: bytes) -> Message:
        return self._channel.exchange(frame)
