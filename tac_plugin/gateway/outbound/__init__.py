"""Calling a provider: in its own API where we speak it, and otherwise through litellm."""
