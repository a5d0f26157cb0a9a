"""Figures, comparisons and every rendering of a run."""
