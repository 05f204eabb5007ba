"""Tables of signals over time, as spreadsheets and PLC tools write them."""
