"""What any program needs. Nothing here knows any football."""
