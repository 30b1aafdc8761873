"""Adapters translate the engines for other libraries, and hold no rules."""
