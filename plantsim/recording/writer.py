"""Writes the MCAP file, block by block.

The library's own writer keeps the index of every chunk in memory, and has no place for a block's checksums.
"""

import errno
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from struct import pack
from typing import Any
from zlib import crc32

import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode

from cnc_bridge.release import release
from plantsim.recording import format as stored
from plantsim.recording.claim import Claim
from plantsim.recording.composer import Batch
from plantsim.recording.format import CHUNK, CRC, INDEX, MESSAGE, OPENING, RECORD, Kind
from plantsim.recording.topics import Topic


class Writer:
    """For one thread at a time. Every method may raise OSError, after which only `release` is of use."""

    def __init__(self, path: Path, outdated: Sequence[Path] = ()) -> None:
        self._claim = Claim(path, outdated)
        try:
            self._chunk_indexes = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115
        except OSError:
            self._claim.release()
            raise
        self._compressor = zstandard.ZstdCompressor(3)
        self._size = self._crc = self._chunks = self._latest = 0
        self._counts: dict[int, int] = {}  # of messages, by channel
        self._schemas = self._channels = self._metadata_index = b""
        self._attachments: list[records.AttachmentIndex] = []

    @property
    def published(self) -> bool:
        return self._claim.published

    def begin(self, topics: Sequence[Topic], format_number: int = 1) -> None:
        if topics[-1].channel >= 2**16:
            raise OSError(errno.EFBIG, "the plant has more devices than MCAP has channels")
        version = release()
        self._write(stored.MAGIC + _bytes(records.Header(profile="", library=f"plantsim {version}")))
        metadata = _bytes(records.Metadata(stored.METADATA, {"format": str(format_number), "plantsim": version}))
        self._metadata_index = _bytes(records.MetadataIndex(self._size, len(metadata), stored.METADATA))
        self._write(metadata)
        self._counts = {topic.channel: 0 for topic in topics}
        self._schemas = _bytes(*map(_schema, topics))
        self._channels = _bytes(*map(_channel, topics))
        self._block(Kind.CHANNELS, self._schemas + self._channels)

    def attach(self, kind: Kind, name: str, media_type: str, data: bytes) -> None:
        _check(len(data), stored.MAX_DOCUMENT, f"the {kind.name.lower()}")
        about: dict[str, Any] = {"create_time": 0, "log_time": self._latest, "name": name, "media_type": media_type}
        body = _bytes(records.Attachment(data=data, **about))
        offset = self._block(kind, body)
        index = records.AttachmentIndex(offset=offset, length=len(body), data_size=len(data), **about)
        self._attachments.append(index)

    def shapes(self, data: bytes) -> None:
        _check(len(data), stored.MAX_DOCUMENT, "a part's geometry")
        self._block(Kind.SHAPES, RECORD.pack(stored.SHAPES, len(data)) + data)

    def sweeps(self, first: int, last: int, data: bytes) -> None:
        self._block(Kind.SWEEPS, RECORD.pack(stored.SWEEPS, len(data)) + data, 0, first, last)

    def cycles(self, batch: Batch) -> None:
        """One chunk and its message indexes. The messages are in the order of their times."""
        messages, size = batch.messages, 0
        parts: list[bytes] = []
        entries: defaultdict[int, list[int]] = defaultdict(list)
        head, opcode, whole, rest = MESSAGE.pack, int(Opcode.MESSAGE), MESSAGE.size, MESSAGE.size - RECORD.size
        for channel, time, data in messages:
            entries[channel] += time, size
            parts += head(opcode, rest + len(data), channel, 0, time, time), data
            size += whole + len(data)
        _check(size, stored.MAX_CHUNK, "one cycle")
        content = b"".join(parts)
        packed = self._compressor.compress(content)
        start, end = messages[0].time, messages[-1].time
        length = CHUNK.size + len(packed)
        body = bytearray(
            CHUNK.pack(Opcode.CHUNK, length - RECORD.size, start, end, size, crc32(content), 4, b"zstd", len(packed))
        )
        body += packed
        offset, indexes = self._size + OPENING.size + CRC.size, {}
        for channel, numbers in entries.items():
            indexes[channel] = offset + len(body)
            body += INDEX.pack(Opcode.MESSAGE_INDEX, 6 + 8 * len(numbers), channel, 8 * len(numbers))
            body += pack(f"<{len(numbers)}Q", *numbers)
            self._counts[channel] += len(numbers) // 2
        self._block(Kind.CYCLES, bytes(body), batch.flags, batch.first, batch.last)
        index = records.ChunkIndex(
            message_start_time=start,
            message_end_time=end,
            chunk_start_offset=offset,
            chunk_length=length,
            message_index_offsets=indexes,
            message_index_length=len(body) - length,
            compression="zstd",
            compressed_size=len(packed),
            uncompressed_size=size,
        )
        self._chunks, self._latest = self._chunks + 1, end
        self._claim.publish()
        self._chunk_indexes.write(_bytes(index))

    def finish(self) -> None:
        """The summary, by which other tools find their way."""
        self._chunk_indexes.flush()
        spooled = self._chunk_indexes.tell()
        self._chunk_indexes.seek(0)
        groups = {
            Opcode.SCHEMA: self._schemas,
            Opcode.CHANNEL: self._channels,
            Opcode.STATISTICS: _bytes(self._statistics()),
            Opcode.ATTACHMENT_INDEX: _bytes(*self._attachments),
            Opcode.METADATA_INDEX: self._metadata_index,
        }
        lengths = {opcode: len(group) for opcode, group in groups.items()} | {Opcode.CHUNK_INDEX: spooled}
        body = self._size + OPENING.size + CRC.size
        summary = place = body + RECORD.size + CRC.size
        tail = b""
        for opcode, length in lengths.items():
            tail += _bytes(records.SummaryOffset(opcode, place, length))
            place += length
        tail += RECORD.pack(Opcode.FOOTER, 20) + pack("<QQ", summary, place)
        self._open(Kind.END, place + len(tail) + CRC.size + len(stored.MAGIC) - body)
        self._write(_bytes(records.DataEnd(self._crc)))
        self._crc = 0
        pieces: Iterable[bytes] = chain(groups.values(), iter(lambda: self._chunk_indexes.read(2**16), b""))
        for piece in pieces:
            self._write(piece)
        self._write_checked(tail)
        self._write(stored.MAGIC)
        os.fsync(self._claim.file.fileno())

    def release(self) -> None:
        with suppress(OSError):
            self._chunk_indexes.close()
        self._claim.release()

    def _statistics(self) -> records.Statistics:
        return records.Statistics(
            attachment_count=len(self._attachments),
            channel_count=len(self._counts),
            channel_message_counts=self._counts,
            chunk_count=self._chunks,
            message_count=sum(self._counts.values()),
            message_end_time=self._latest,
            message_start_time=0,
            metadata_count=1,
            schema_count=len(self._counts),
        )

    def _block(self, kind: Kind, body: bytes, flags: int = 0, first: int = 0, last: int = 0) -> int:
        """Returns where the body lies."""
        self._open(kind, len(body), flags, first, last)
        offset = self._size
        self._write_checked(body + RECORD.pack(stored.CLOSE, CRC.size))
        return offset

    def _open(self, kind: Kind, length: int, flags: int = 0, first: int = 0, last: int = 0) -> None:
        """Data and its CRC always leave the same CRC behind, so only the offset shows that a block is missing."""
        own = OPENING.size + CRC.size - RECORD.size
        self._write_checked(OPENING.pack(stored.OPEN, own, self._size, kind, flags, length, first, last))

    def _write_checked(self, data: bytes) -> None:
        self._write(data + CRC.pack(crc32(data, self._crc)))

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._claim.file.write(rest) :]
        self._size += len(data)
        self._crc = crc32(data, self._crc)


def _schema(topic: Topic) -> records.Schema:
    """Tools take schemas of one name for the same, so each has its topic's."""
    name = "plantsim" + topic.name.removeprefix("/plantsim").replace("/", ".")
    return records.Schema(id=topic.channel, name=name, encoding="jsonschema", data=stored.text(topic.schema))


def _channel(topic: Topic) -> records.Channel:
    number = topic.channel
    return records.Channel(id=number, schema_id=number, topic=topic.name, message_encoding="json", metadata={})


def _bytes(*content: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in content:
        record.write(builder)
    data: bytes = builder.end()  # type: ignore[no-untyped-call]
    return data


def _check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise OSError(errno.EFBIG, f"{what} takes more than the limit of {limit:,} bytes")
