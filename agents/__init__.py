"""The policy contract, baselines, loading and saving, and pretrained weights."""
