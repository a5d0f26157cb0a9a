"""What each vendor's API refuses, and how it words its replies. `tests.support.model` serves them."""
