"""What every report is written with: the page, its tables and its figures."""
