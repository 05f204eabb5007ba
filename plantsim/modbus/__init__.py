"""Modbus on the plant's side: mapping files and address lists. The server is `cnc_bridge.adapters.modbus`."""
