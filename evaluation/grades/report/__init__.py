"""The report on one agent: what it chooses, beside the best play, and what that costs."""
