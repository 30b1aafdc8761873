"""The engine that a learner trains on: against a policy, itself, or a weighted mix."""

from typing import Any

import numpy as np

from dicefootball.agents.asking import as_opponent
from dicefootball.agents.baselines import random
from dicefootball.agents.fingerprints import Fingerprint, fingerprint
from dicefootball.agents.reading import Hints
from dicefootball.agents.sources import load_policy
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Floats, Policy, ask
from dicefootball.training.config import SELF, Config


def load_rivals(
    game: Game, config: Config, sources: dict[str, Any], trust: bool
) -> tuple[dict[str, Policy], list[Fingerprint]]:
    """The opponents but `self`, and every opponent's fingerprint."""
    agents = {name: sources.get(name, name) for name in config.opponent if name != SELF}
    rivals = {name: load_policy(game, agent, Hints(trust)) for name, agent in agents.items()}
    return rivals, [
        Fingerprint(SELF) if name == SELF else fingerprint(game, agents[name], rivals[name])
        for name in config.opponent
    ]


class League(Versus):
    """Draws one member of the mix for each match. `self` is the learner as its round began."""

    def __init__(self, game: Game, config: Config, rivals: dict[str, Policy]) -> None:
        self.members = {name: random if name == SELF else rivals[name] for name in config.opponent}
        weights = np.array(list(config.opponent.values()))
        self._shares = weights / weights.sum()
        self._fixed = len(self.members) == 1 and SELF not in self.members
        first = next(iter(self.members.values())) if self._fixed else random  # never asked
        super().__init__(
            game,
            config.num_envs,
            as_opponent(game, first),
            reward=config.reward,
            observation=config.observation,
        )
        self.drawn = np.zeros(self.size, np.int64)

    def reset(self, seed: Any = None, rows: Ints | None = None) -> None:
        self._draws = np.random.default_rng(np.random.SeedSequence(seed).spawn(1)[0])
        super().reset(seed, rows)

    def kick_off(self, rows: Ints) -> None:
        super().kick_off(rows)
        if len(self.members) > 1:
            self.drawn[rows] = self._draws.choice(len(self.members), len(rows), p=self._shares)

    def _worth_tabulating(self) -> bool:
        return self._fixed and super()._worth_tabulating()

    def _answer(self, rows: Ints) -> Floats:
        if self._fixed:
            return super()._answer(rows)
        answers = np.empty(len(rows))
        for number, member in enumerate(self.members.values()):
            if (theirs := self.drawn[rows] == number).any():
                answers[theirs] = ask(member, self.vectors(1, rows[theirs]))
        return answers
