"""Bounds asyncua's decoder by the size of its input. Unchanged, it makes gigabytes of a few damaged bytes."""

from typing import Any

from asyncua import ua
from asyncua.common.utils import Buffer, ServiceError
from asyncua.ua import ua_binary


def bound_decoding() -> None:
    """This changes asyncua for the whole process, which is the adapter's own."""
    read, unpack_array = Buffer.read, ua_binary.unpack_uatype_array

    def read_forward(buffer: Any, size: int) -> Any:
        if size < 0:  # it would go back, and an array would read the same bytes over and over
            raise ServiceError(ua.StatusCodes.BadDecodingError)
        return read(buffer, size)

    def unpack_array_of_something(kind: Any, buffer: Any) -> Any:
        if kind == ua.VariantType.Null:  # its elements take no bytes
            raise ServiceError(ua.StatusCodes.BadDecodingError)
        return unpack_array(kind, buffer)

    Buffer.read = read_forward
    ua_binary.unpack_uatype_array = unpack_array_of_something
    ua_binary._reshape = lambda flat, _dimensions: flat  # it pads a matrix to its stated size; no node takes one
