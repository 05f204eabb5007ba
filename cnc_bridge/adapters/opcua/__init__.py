"""An OPC UA server on a plant's signals. Importing this package needs no extra."""
