"""The pairwise checks, judged between runs and example submissions."""
