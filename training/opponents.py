"""The engine that a learner trains on: against a policy, itself, or a weighted mix."""

import numpy as np

from dicefootball.agents.baselines import random
from dicefootball.envs.engines.versus import Versus
from dicefootball.envs.game import Game
from dicefootball.envs.grid import Ints
from dicefootball.envs.policy import Floats, Policy, ask
from dicefootball.training.config import SELF, Config


class League(Versus):
    """Draws one member of the mix for each match. `self` is the learner as its round began."""

    def __init__(self, game: Game, config: Config, rivals: dict[str, Policy]) -> None:
        self.members = {name: random if name == SELF else rivals[name] for name in config.opponent}
        weights = np.array(list(config.opponent.values()))
        self._shares = weights / weights.sum()
        self._fixed = len(self.members) == 1 and SELF not in self.members
        first = next(iter(self.members.values())) if self._fixed else random  # never asked
        super().__init__(
            game, config.num_envs, first, reward=config.reward, observation=config.observation
        )
        self.drawn = np.zeros(self.size, np.int64)

    def reset(self, seed: int | None = None) -> None:
        self._draws = np.random.default_rng(np.random.SeedSequence(seed).spawn(1)[0])
        super().reset(seed)

    def kick_off(self, rows: Ints) -> None:
        super().kick_off(rows)
        if len(self.members) > 1:
            self.drawn[rows] = self._draws.choice(len(self.members), len(rows), p=self._shares)

    def _worth_tabulating(self) -> bool:
        return self._fixed and super()._worth_tabulating()

    def _answer(self, rows: Ints) -> Floats:
        if len(self.members) == 1:
            (self._opponent,) = self.members.values()
            return super()._answer(rows)
        answers = np.empty(len(rows))
        for number, member in enumerate(self.members.values()):
            if (theirs := self.drawn[rows] == number).any():
                answers[theirs] = ask(member, self.vectors(1, rows[theirs]))
        return answers
