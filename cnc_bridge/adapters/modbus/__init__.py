"""The Modbus TCP server. Only `connections` and `requests` import pymodbus."""
