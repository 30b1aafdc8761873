"""Checks each engine against the solver."""
