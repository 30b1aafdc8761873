"""Adds up what an agent loses, by kind of decision and by situation."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from dicefootball.envs.model.game import Game
from dicefootball.envs.model.state import State
from dicefootball.envs.observations import observer_of
from dicefootball.evaluation import words
from dicefootball.solver.exact import Strategy
from dicefootball.solver.regret import regrets
from dicefootball.support.arrays import Floats

NEGLIGIBLE = 1e-9
LEAST_AT_STAKE = 1e-6  # if a coin flip would lose less, there is nothing to learn
MISTAKES = 5


@dataclass(frozen=True)
class Mistake:
    """A situation in which a policy loses value, with the moment at which it loses most."""

    cost: float  # over a whole match, at every lead and time
    situation: str
    moment: str
    plays: str
    best: str
    # That moment, as the options of a single env's reset take it.
    observation: tuple[float, ...] = field(default=(), repr=False)
    level: int | None = None

    def __str__(self) -> str:
        return (
            f"{self.situation}. Worst when {self.moment}: "
            f"it plays '{self.plays}' where '{self.best}' is best."
        )


class Regrets:
    """A weighted sum over cases, such as the members of a mix."""

    def __init__(self, game: Game) -> None:
        self.by_kind, self._coin = dict.fromkeys(game.kinds, 0.0), dict.fromkeys(game.kinds, 0.0)
        self._costs = defaultdict[words.Situation, float](float)
        self._worst: dict[words.Situation, Mistake] = {}  # with the cost of that one moment

    def add(self, weight: float, game: Game, best: Strategy, table: Floats, visits: Floats) -> None:
        own, coin, most, where = regrets(best.mixes, best.payoffs, table, visits)
        for situation, nodes in words.situations(game).items():
            kind, node = situation[0], nodes[most[nodes].argmax()]
            self.by_kind[kind] += (cost := weight * float(own[nodes].sum()))
            self._coin[kind] += weight * float(coin[nodes].sum())
            self._costs[situation] += cost
            if situation not in self._worst or weight * most[node] > self._worst[situation].cost:
                state, at = State.at(game, where[node], node), (where[node], node)
                chances = table[at], best.mixes[at]
                self._worst[situation] = _mistake(weight * most[node], situation, state, *chances)

    @property
    def learned(self) -> dict[str, float | None]:
        return {
            kind: None if coin < LEAST_AT_STAKE else 1 - self.by_kind[kind] / coin
            for kind, coin in self._coin.items()
        }

    @property
    def mistakes(self) -> list[Mistake]:
        costliest = sorted(self._costs.items(), key=lambda item: -item[1])[:MISTAKES]
        return [replace(self._worst[s], cost=cost) for s, cost in costliest if cost > NEGLIGIBLE]


def _mistake(
    cost: float, situation: words.Situation, state: State, own: float, best: float
) -> Mistake:
    game, level = state.game, state.game.first_level
    when = words.moment(state) + ("" if level is None else f", on the dice of level {level}")
    plays, right = words.plays(game, situation[0], own, best)
    seen = tuple(observer_of(game).one(state).tolist())
    return Mistake(cost, words.place(game, situation), when, plays, right, seen, level)
