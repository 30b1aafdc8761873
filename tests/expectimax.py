"""A second solver, by recursion on a rulebook's own functions. It shares no code with ours.

It takes games in which one side chooses at a time, with no tiebreak.
"""

from functools import cache
from statistics import fmean

from dicefootball.rules import Roll


def exploitability_of_random(spec, half_length, dice=None):
    """The best that seat 0 can expect when seat 1 tosses a coin for each choice."""
    rules, dice = spec.rules, {**spec.dice, **(dice or {})}
    turn = cache(rules.turn)

    @cache
    def value(state, lead, clock, next_kick_off):
        if clock <= 0 and not (rules.is_penalty and rules.is_penalty(state)):
            if next_kick_off is None:
                return (lead > 0) - (lead < 0)
            return value(rules.kick_off(state, next_kick_off), lead, half_length, None)
        event = turn(state)
        if isinstance(event, Roll):
            weights = dice.get(event.die) or event.weights or [1] * len(event.outcomes)
            goal = 1 - 2 * state.attacker
            values = [
                value(x.state, lead + goal * x.goal, clock - 1, next_kick_off)
                for x in event.outcomes
            ]
            return fmean(values, weights)
        chooser = state.attacker if event.attacker else 1 - state.attacker
        choices = [event.then(x, 0) if event.attacker else event.then(0, x) for x in (0, 1)]
        values = [value(choice, lead, clock, next_kick_off) for choice in choices]
        return fmean(values) if chooser else max(values)

    return fmean(
        value(rules.kick_off(start, first), 0, half_length, 1 - first)
        for start in rules.starts
        for first in (0, 1)
    )
