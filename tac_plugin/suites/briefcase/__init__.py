"""AA-Briefcase-Lite: its dataset, its prompt, its system and its judges."""
