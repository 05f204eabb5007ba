"""Both ends of watching a plant through an MQTT broker."""
