"""The steps a second of minimax-Q, beside our PPO with the same network. Grading is left out."""

from contextlib import ExitStack

from measure import Work, rates, table

from dicefootball.envs.model.levels import TRAINING
from dicefootball.envs.model.options import load_family
from dicefootball.training.config import load_config
from dicefootball.training.opponents import load_opponent
from dicefootball.training.rounds import Rounds, rounds_of


def work(rounds: Rounds) -> Work:
    rounds.learn(0.5, seed=0)
    return lambda: rounds.learn(0.5) or rounds.config.round_steps


def row(name: str) -> list[str]:
    family, works = load_family(name, {}, usual=TRAINING), {}
    layers = load_config(name, {"algorithm": "minimax-q"}).model_dump()["layers"]
    with ExitStack() as stack:
        for algorithm in ("minimax-q", "ppo"):
            config = load_config(name, {"algorithm": algorithm, "layers": layers})
            opponent, _ = load_opponent(family, config, {}, trust=False)
            works[algorithm] = work(stack.enter_context(rounds_of(family, config, opponent)))
        ours, ppo = rates(works, seconds=0.6).values()
    network = "×".join(map(str, layers))
    return [name, network, f"{ours / 1e6:.2f}", f"{ppo / 1e6:.2f}", f"{ours / ppo:.1f}"]


games = "torino_loaded", "torino_aimed", "pocket_strict", "torino_wild", "pocket_wild"
table(["Game", "Network", "Minimax-Q, M steps/s", "PPO", "Ratio"], map(row, games))
