"""Other protocols' ways into a plant. Each is a client of the native protocol, in a process of its own."""
