"""Games × settings × seeds."""
