"""Deciding whether what a run saved of a case is all that its grader depends on."""
