"""The types of the arguments that several public functions share."""

from typing import Literal, TypeAlias, TypedDict

from typing_extensions import TypeAliasType

from dicefootball.support.storage import PathLike

AgentLike = TypeAliasType("AgentLike", object)
"""Anything that can be read as an agent.

It may be a built-in name, a run folder, `"file.py:name"`, `"module:name"`, a policy function, a
torch module, a Stable-Baselines3 model, an `[n, 2]` table, an object with `reset` and `act`, or a
mix of these.
"""

Reward: TypeAlias = Literal["win", "goals"]
Encoding: TypeAlias = Literal["vector", "dict", "index", "masked"]
PolicyEncoding: TypeAlias = Literal["vector", "dict", "masked"]
Outputs: TypeAlias = Literal["logits", "probabilities"]
RenderMode: TypeAlias = Literal["ansi", "rgb_array", "human"]


class GameOptions(TypedDict, total=False):
    """The options of a game, which functions take as keyword arguments.

    The last four are only for wild games. Without any of them, envs and training use all the
    training levels, and everything else uses the test levels.

    Attributes:
        half_length: The number of rolls in a half. The default is 60.
        tiebreak: Whether a drawn match is settled. The default is False.
        dice: The path of a dice file, to use in place of the game's own dice.
        level: One level to play.
        num_levels: How many levels to draw from. 0 means all the training levels.
        start_level: The first of those levels. The default is 0.
        split: Which levels to draw from. `num_levels` then counts from the first of them.
    """

    half_length: int
    tiebreak: bool
    dice: PathLike | None
    level: int | None
    num_levels: int | None
    start_level: int | None
    split: Literal["train", "tuning", "test"] | None
