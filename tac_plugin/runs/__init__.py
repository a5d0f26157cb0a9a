"""A run's folder: storing and finding its records."""

WAITING_FILE = "waiting.json"
