"""Agents against each other: exact results, sampled ones, watching and playing."""
