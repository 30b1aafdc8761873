"""Keeps a user's text as text."""


def printable(text: str) -> str:
    """Someone else's text, with control characters spelled out so that none takes effect."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
