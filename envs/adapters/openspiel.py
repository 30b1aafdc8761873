"""The games for OpenSpiel: turn-based, with every roll a chance node.

Where both seats choose at once, player 0 goes first and player 1 is not told the choice.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from dicefootball.envs.adapters.openspiel_registry import GAME_TYPE
from dicefootball.envs.clock import standing
from dicefootball.envs.columns import Vectors
from dicefootball.envs.game import Game, load_game
from dicefootball.envs.observations import observer_of

LONGEST_SHOOT_OUT = 100_000  # decisions. OpenSpiel wants a bound, though sudden death has none.


def spiel_game(game: Game) -> "SpielGame":
    return SpielGame({**game.options, "variant": game.name})


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        options = {**GAME_TYPE.parameter_specification, **(params or {})}
        name, dice = options.pop("variant"), options.pop("dice")
        # OpenSpiel's parameters cannot hold brackets or commas, so the dice travel as hexadecimal.
        if re.fullmatch("x7b([0-9a-f]{2})+", str(dice)):
            dice = json.loads(bytes.fromhex(dice[1:]))
        self.game = load_game(name, {**options, "dice": dice or None})
        dice = "x" + json.dumps(self.game.options["dice"]).encode().hex()
        rolls = int(self.game.clock.length.sum()) + len(self.game.periods)
        info = pyspiel.GameInfo(
            num_distinct_actions=2,
            max_chance_outcomes=max(6, 2 * len(self.game.tables.moves.deals)),
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=3 * rolls + LONGEST_SHOOT_OUT * self.game.tiebreak,
        )
        super().__init__(GAME_TYPE, info, {**options, "variant": name, "dice": dice})

    def __reduce__(self) -> tuple[Any, ...]:  # OpenSpiel's own restores only the C++ half
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "SpielObserver":
        return SpielObserver(self.game, bool(iig_obs_type and iig_obs_type.perfect_recall))


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, spiel: SpielGame) -> None:
        super().__init__(spiel)
        self.game = spiel.game
        self.period = self.clock = self.lead = self.node = 0
        self.secret: int | None = None  # player 0's choice, while player 1 makes its own
        # The equally likely (node, period, start) of a deal or a toss that is due.
        deals, first = self.game.tables.moves.deals.tolist(), self.game.clock.first.tolist()
        self.starts = tuple((deal, *start) for deal in deals for start in first)

    def current_player(self) -> Any:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        if self.starts or self.node >= self.game.tables.n_views:
            return pyspiel.PlayerId.CHANCE
        return int(self.secret is not None or not self.game.tables.moves.asks[self.node, 0])

    def is_terminal(self) -> bool:
        return self.period == len(self.game.periods) - 1

    def returns(self) -> list[float]:
        result = int(np.sign(self.lead)) if self.is_terminal() else 0
        return [float(result), float(-result)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.starts:
            return [(i, 1 / len(self.starts)) for i in range(len(self.starts))]
        return [
            (f, p) for f, p in enumerate(self.game.tables.moves.chance[self.node].tolist()) if p
        ]

    def vector(self, player: int) -> Vectors:
        """The player's vector observation. It is all zeros at a chance node."""
        game, observer = self.game, observer_of(self.game)
        if self.is_chance_node():
            return np.zeros(observer.templates.shape[-1], np.float32)
        period = game.clock.mirror[self.period] if player else self.period
        view = game.tables.moves.mirror[self.node] if player else self.node
        return np.asarray(
            observer.one("vector", period, self.clock, (1 - 2 * player) * self.lead, view)
        )

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that the player cannot tell from this one. Only a pending secret is hidden."""
        if player == 0 or self.secret is None:
            return self.clone()
        state = self.get_game().new_initial_state()
        for action in (*self.history()[:-1], int(sampler() >= 0.5)):
            state.apply_action(action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return [0, 1]

    def _apply_action(self, action: int) -> None:
        moves = self.game.tables.moves
        if self.starts:
            self._start(*self.starts[action])
        elif self.node >= self.game.tables.n_views:
            self.lead += int(moves.goal[self.node, action])
            self.node, self.clock = int(moves.rolled[self.node, action]), max(self.clock - 1, 0)
        elif moves.asks[self.node].all() and self.secret is None:
            self.secret = action
        else:
            first = action if self.secret is None else self.secret
            self.node, self.secret = int(moves.chosen[self.node, first, action]), None

        if self.clock == 0 and not moves.penalty[self.node] and not self.is_terminal():
            heads, tails = self.game.clock.after[self.period, standing(self.lead)].tolist()
            self.starts = ((self.node, *heads), (self.node, *tails))
            if heads == tails:
                self._start(*self.starts[0])

    def _start(self, node: int, period: int, start: int) -> None:
        self.node, self.starts = int(self.game.tables.moves.restart[node, start]), ()
        self.period, self.clock = period, int(self.game.clock.length[period])

    def _action_to_string(self, player: int, action: int) -> str:
        return f"chance {action + 1}" if player == pyspiel.PlayerId.CHANCE else f"action {action}"

    def __str__(self) -> str:
        return str((self.period, self.clock, self.lead, self.node, self.secret, len(self.starts)))


class SpielObserver:
    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self.perfect_recall = perfect_recall
        self.tensor = np.zeros_like(observer_of(game).templates[0, 0])
        self.dict = {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = state.vector(player)

    def string_from(self, state: SpielState, player: int) -> str:
        if not self.perfect_recall:
            return str((player, state.period, state.clock, state.lead, state.node))
        history = state.history()
        return (
            f"{player} {history[:-1]} ?"
            if player and state.secret is not None
            else f"{player} {history}"
        )
