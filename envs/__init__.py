"""Rules, dice, tables, clock, observations, engines, adapters and rendering."""
