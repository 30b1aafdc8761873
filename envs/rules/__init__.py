"""Each rulebook, written once as pure functions over small immutable states."""
