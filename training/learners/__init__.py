"""The learning algorithms. They learn from play alone, and never see a solution."""
