"""A match as text or as a picture."""
