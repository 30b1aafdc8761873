"""Exact values, best responses and equilibria. Nothing here knows any football."""
