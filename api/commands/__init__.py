"""The Python function behind each command, in files that import only what they use.

`options` are the game's: `half_length`, `tiebreak`, `dice`, and for a wild game `level`, or
`num_levels` with `start_level` or `split`. Without those, training uses all the training levels,
and the rest use the test levels.

An agent is a built-in name, a run folder, "file.py:name", "module:name", a policy function, a torch
module, a Stable-Baselines3 model, an [n, 2] table, an object with `reset` and `act`, or a mix of
these. `trust` allows a Stable-Baselines3 .zip, which is a pickle. A mistake in any argument raises
`InputError`.
"""
