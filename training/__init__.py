"""Learners, self-play, run folders and sweeps."""
