"""The drive's background files, as paths under Documents with their contents.

None may touch hours, pay, spending, budgets, leave, expenses or job requirements: cases own those subjects.
"""
