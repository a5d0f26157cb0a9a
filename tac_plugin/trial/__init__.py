"""One case from set-up to result."""
