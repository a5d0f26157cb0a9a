"""The three model APIs as the gateway serves them to sandboxes."""
