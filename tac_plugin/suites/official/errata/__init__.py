"""Corrections to official graders that reject right work. `docs/reference/errata.md` describes them."""
