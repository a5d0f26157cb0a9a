"""A model's verdict on a piece of work."""
