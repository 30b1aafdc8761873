"""A model of the rolls between decisions, and its fit by expectation maximisation (EM).

The model is a graph. Its nodes are the situations, and some hidden nodes that no observation
shows. A move or a hidden node rolls one die. Each face leads to a node, perhaps with a turnover or
a goal, and after a move perhaps with a card. All of that is learned. Since it is learned for each
face, it carries over to dice with other weights.
"""

from typing import NamedTuple

import torch
from experience import Experience
from torch import Tensor

TINY = 1e-12


class Settings(NamedTuple):
    longest: int  # rolls, of the passages whose endings are fitted
    nodes_per_die: int  # more than a game needs, since a tight fit gets stuck
    iterations: int
    prior: float  # imagined rolls of each face, spread evenly over all that it might do


class Model(NamedTuple):
    """Each field holds chances, which add up to 1 along its last axis."""

    die_of_move: Tensor  # [move, die]
    after_move: Tensor  # [move, die, face, card × turnover × goal × node]
    after_node: Tensor  # [die, its node, face, turnover × goal × node]

    def rolls(self, dice: Tensor) -> tuple[Tensor, Tensor]:
        """What one roll does on each level's dice, from a move and from a hidden node.

        These are [level, move, card, outcome] and [level, hidden node, outcome], where an outcome
        is turnover × goal × node. The hidden nodes come before the situations.
        """
        weighted = self.die_of_move[:, :, None, None] * self.after_move
        from_move = torch.einsum("ldf,mdfo->lmo", dice, weighted)
        from_node = torch.einsum("ldf,dnfo->ldno", dice, self.after_node)
        return from_move.unflatten(2, (2, -1)), from_node.flatten(1, 2)


def fit(seen: Experience, settings: Settings) -> Model:
    """EM with momentum. For its last part, each move is held to the likeliest of the dice."""
    model = _guess(seen, settings.nodes_per_die)
    speeds = [torch.zeros_like(chances) for chances in model]
    for iteration in range(settings.iterations):
        done = iteration / settings.iterations
        momentum = 0.95 * min(1, 10 * done, 10 * (1 - done))
        improved = []
        for chances, uses, speed in zip(model, _expected_uses(model, seen), speeds, strict=True):
            target = _normalised(uses + settings.prior / uses.shape[-1])
            speed.mul_(momentum).add_((target / chances).clamp(0.05, 20).log()).clamp_(-1, 1)
            improved.append(_normalised((chances * speed.exp()).clamp(min=1e-7)))
        model = Model(*improved)
        if done > 0.7:
            is_likeliest = model.die_of_move == model.die_of_move.amax(1, keepdim=True)
            model = model._replace(die_of_move=_normalised(is_likeliest + 1e-9))
    return model


def log_likelihood(model: Model, seen: Experience) -> Tensor:
    endings, longer = torch.from_numpy(seen.endings), torch.from_numpy(seen.longer)
    levels, moves, longest, *_, situations = endings.shape
    from_move, from_node = model.rolls(torch.from_numpy(seen.dice))
    hidden = from_node.shape[1]

    # ends[level, node, turnover, goals + 1, situation] is the chance that play from a node ends in
    # that way on the latest roll. One more situation stands for play that has not yet ended.
    way = (2, 3, situations + 1)
    ends = torch.zeros(levels, hidden + situations, *way)
    ends[:, hidden:, 0, 1, :-1] = torch.eye(situations)
    ends[:, :hidden, 0, 1, -1] = 1
    ended_before = torch.zeros(levels, situations, *way)
    by_rolls = []
    for _ in range(longest):
        onward = _after_each_outcome(ends)
        by_rolls.append((from_move.flatten(1, 2) @ onward).view(levels, moves, 2, *way))
        ends = torch.cat([(from_node @ onward).unflatten(2, way), ended_before], dim=1)

    of_endings = torch.stack(by_rolls, dim=2)[..., :-1]
    of_longer = by_rolls[-1][..., -1].sum((2, 3, 4))
    return (endings * (of_endings + TINY).log()).sum() + (longer * (of_longer + TINY).log()).sum()


def _after_each_outcome(ends: Tensor) -> Tensor:
    """The same chances, as seen from before a roll with each outcome: [level, outcome, way]."""
    turned = ends.flip(2, 3)
    by_outcome = ends, _with_a_goal(ends), turned, _with_a_goal(turned)
    return torch.cat(by_outcome, dim=1).flatten(2)


def _with_a_goal(ends: Tensor) -> Tensor:
    behind, even, _ = ends.unbind(3)
    return torch.stack([torch.zeros_like(behind), behind, even], dim=3)


def _expected_uses(model: Model, seen: Experience) -> list[Tensor]:
    """EM's E step. A chance's expected count is the chance times the log likelihood's gradient."""
    leaves = [chances.detach().requires_grad_() for chances in model]
    gradients = torch.autograd.grad(log_likelihood(Model(*leaves), seen), leaves)
    return [chances * gradient for chances, gradient in zip(model, gradients, strict=True)]


def _guess(seen: Experience, nodes_per_die: int) -> Model:
    moves, dice = len(seen.moves), seen.dice.shape[1]
    outcomes = 2 * 2 * (dice * nodes_per_die + len(seen.scenes))

    def uneven(*shape: int) -> Tensor:
        return _normalised((torch.randn(shape) / 2).exp())

    return Model(
        die_of_move=_normalised(torch.ones(moves, dice)),
        after_move=uneven(moves, dice, 6, 2 * outcomes),
        after_node=uneven(dice, nodes_per_die, 6, outcomes),
    )


def _normalised(amounts: Tensor) -> Tensor:
    return amounts / amounts.sum(-1, keepdim=True)
