"""Torino: its rules, dice files, pitch, training settings and games."""
