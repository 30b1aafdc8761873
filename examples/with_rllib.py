"""RLlib's PettingZoo wrappers and env checks, on every game. This never starts Ray."""

import ray
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv, PettingZooEnv
from ray.rllib.utils.pre_checks.env import check_multiagent_environments

import dicefootball

for game in dicefootball.games():
    for env in (
        PettingZooEnv(dicefootball.env(game)),
        ParallelPettingZooEnv(dicefootball.parallel_env(game)),
    ):
        check_multiagent_environments(env)

        observations, _ = env.reset(seed=0)
        totals, ended = {"player_0": 0.0, "player_1": 0.0}, False
        while not ended:
            observations, rewards, terminated, _, infos = env.step(dict.fromkeys(observations, 1))
            totals = {player: total + rewards.get(player, 0) for player, total in totals.items()}
            ended = terminated["__all__"]
        lead = infos["player_0"]["scored"] - infos["player_0"]["conceded"]
        assert totals["player_0"] == -totals["player_1"] == (lead > 0) - (lead < 0)
    print(f"{game}: both wrappers pass")

assert not ray.is_initialized()
