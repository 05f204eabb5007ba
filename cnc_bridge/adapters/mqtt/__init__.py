"""Remote monitoring over MQTT: the broker, the topics, and what is published on them."""
