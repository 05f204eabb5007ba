"""One Modbus request and its answer. pymodbus decodes and encodes them, and checks their counts."""

from collections.abc import Sequence
from typing import Any, cast

from pymodbus.exceptions import ModbusException
from pymodbus.pdu import DecodePDU

from cnc_bridge.adapters.modbus.image import Image
from cnc_bridge.adapters.modbus.points import BIT_TABLES, Table
from cnc_bridge.adapters.modbus.tables import ILLEGAL_FUNCTION, ILLEGAL_VALUE, RefusalError, Tables

WRITES = (5, 6, 15, 16, 23)

_TABLES: dict[int, Table] = {
    1: "coils",
    2: "discrete_inputs",
    3: "holding_registers",
    4: "input_registers",
    5: "coils",
    6: "holding_registers",
    15: "coils",
    16: "holding_registers",
    23: "holding_registers",
}
_FIXED_SIZE = 5  # bytes of a request with function 1 to 6
_CODEC = DecodePDU(is_server=True)


async def answer(data: bytes, tables: Tables, image: Image) -> bytes:
    """From a request's function code and data to the response's. Raises RefusalError."""
    function = data[0]
    if function not in _TABLES:
        raise RefusalError(ILLEGAL_FUNCTION, f"the server has functions {', '.join(map(str, _TABLES))}")
    malformed = RefusalError(ILLEGAL_VALUE, "the request's length, count or value is not one that Modbus allows")
    if function <= 6 and len(data) != _FIXED_SIZE:
        raise malformed
    try:
        request = _CODEC.decode(data)
    except ModbusException:
        raise malformed from None
    response = await request.datastore_update(cast(Any, _Store(request, tables, image)), 0)
    if response.isError():
        raise malformed
    return bytes([function]) + _CODEC.encode(response)


class _Store:
    """What a pymodbus request takes for its datastore."""

    def __init__(self, request: Any, tables: Tables, image: Image) -> None:
        self._request, self._tables, self._image = request, tables, image
        self._table = _TABLES[request.function_code]
        self._written: Sequence[int] = ()

    async def async_getValues(self, unit: int, function: int, address: int, count: int = 1) -> Sequence[int]:
        if function in (5, 6):  # pymodbus reads back what Modbus says to echo
            return self._written
        self._tables.to_read(self._table, address, count)
        await self._image.freshen()
        cells = self._tables.read(self._table, address, count, self._image.registers)
        return [bool(cell) for cell in cells] if self._table in BIT_TABLES else cells

    async def async_setValues(self, unit: int, function: int, address: int, values: Sequence[int]) -> None:
        if function == 23:  # its read comes second, and must not be refused once the write is done
            self._tables.to_read(self._table, self._request.read_address, self._request.read_count)
        await self._image.write(self._tables.changes(self._table, address, values))
        self._written = values
