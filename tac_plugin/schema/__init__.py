"""Records and settings as plain data."""
