"""Tournaments: entrants, their pairs, ratings and the report."""
