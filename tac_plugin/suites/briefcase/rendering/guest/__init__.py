"""The converters. They run in a sandbox, and import nothing else of this project."""
