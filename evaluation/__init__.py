"""Grades, matches, tournaments, ratings and reports."""
