"""A rulebook compiled: its tables, the clock, and the state of a match."""
