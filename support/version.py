"""Of the code that is running. An editable install's metadata stays as it was first installed."""

VERSION = "0.3.0"
