"""Small utilities that know nothing of cases."""
