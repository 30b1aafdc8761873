"""Finds bugs in a learner's rollouts. With true values, any bias in its advantages is one."""
