"""The payloads of the viewer's topics: one msgpack map each, compressed with zlib."""

import zlib

import msgpack

from plantsim.snapshots.codec import DecodeError, Fields, Plain

MAX_BYTES = 256 << 20  # unpacked
_MAX_ITEMS = 1 << 21


def pack(message: Plain) -> bytes:
    return zlib.compress(msgpack.packb(message), 3)


def unpack(payload: bytes, what: str) -> Fields:
    """Raises DecodeError."""
    try:
        inflater = zlib.decompressobj()
        data = inflater.decompress(payload, MAX_BYTES)
        if not inflater.eof:
            raise DecodeError(f"{what} is cut off, or over the limit of {MAX_BYTES >> 20} MiB")
        most = min(len(data), _MAX_ITEMS)
        return Fields(msgpack.unpackb(data, max_array_len=most, max_map_len=most), what)
    except (zlib.error, ValueError, TypeError, OverflowError, RecursionError, MemoryError, msgpack.UnpackException):
        raise DecodeError(f"{what} is no compressed msgpack") from None
