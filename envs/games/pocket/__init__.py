"""Pocket Sports Football: its rules, dice files, pitch, training settings and games."""
