"""The benchmark of learning from little play: its protocol, meter, runs and scorecard."""
