"""The Python function behind each command, in files that import only what they use."""
