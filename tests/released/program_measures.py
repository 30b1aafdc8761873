"""More of a user's program: mixes, true values, grades against an opponent, and copied agents."""

import copy
import json
import pickle
import runpy
from dataclasses import asdict

import gymnasium
import numpy as np
import torch
from released import my_agents
from released.documents import cli
from released.program import HOUSE, HOUSE_FLAGS, SHORT, attributes, outline, part, played, ranked

import dicefootball

WORD = "mix:odds@3,heuristic"


def linear(game):
    """A torch module with the same weights on every machine."""
    actor = torch.nn.Linear(len(dicefootball.columns(game)), 2, bias=False)
    actor.weight.data = torch.arange(actor.weight.numel()).reshape(2, -1) % 7 / 3 - 1
    return actor


@part
def mixes():
    game, own = "torino_aimed", dicefootball.mix(members=[(my_agents.moody, 2), (WORD, 1)])
    loaded = dicefootball.load_agent(game, own, **SHORT)
    yield "loaded", [len(loaded), loaded.shares, [weight for _, weight in loaded]]
    for name, mix in {"word": WORD, "pairs": own, "loaded": loaded}.items():
        yield f"match {name}", played(dicefootball.match(game, mix, "evens", **SHORT))
        yield f"grade {name}", asdict(dicefootball.grade(game, mix, **SHORT))
    mapping = dicefootball.mix({"odds": 1, "evens": 2})
    yield "against", asdict(dicefootball.grade(game, own, against=mapping, **SHORT))

    field = {"mix": own, "reply": "best_response:odds", "random": "random"}
    for rank_by in ("skill", "elo"):
        standings = dicefootball.tournament(game, field, rank_by=rank_by, **SHORT)
        more = [attributes(rating, "nash_weight upper_bound") for rating in standings.ratings]
        yield f"tournament {rank_by}", [ranked(standings), more, standings.rank_by]

    config = {"algorithm": "q-learning", "num_envs": 16, "steps": 1000, "checkpoints": 2}
    run = dicefootball.train(game, "run", config=config, opponent=own, **SHORT)
    yield "train", attributes(run, "history opponents")


@part
def true_values():
    arrays = "observations indices probabilities values action_values visits"
    for game, agent, terms in (
        ("torino_aimed", my_agents.moody, {"against": "heuristic", "tiebreak": True, **SHORT}),
        ("pocket", "heuristic", {"reward": "goals", "gamma": 0.9, "trust": False, **HOUSE}),
        ("torino_loaded", None, {"best": True, "gamma": 0.5, **SHORT}),
        ("pocket_wild", "random", {"level": 3, "reward": "goals", **SHORT}),
    ):
        truth = dicefootball.evaluate(game=game, agent=agent, **terms)
        outlines = {name: outline(array) for name, array in attributes(truth, arrays).items()}
        outlines["policy"] = outline(truth.policy(truth.observations))
        yield game, attributes(truth, "value states") | outlines


@part
def sampled_grades():
    for agent in (my_agents.moody, my_agents.Restless):
        for against in (None, "heuristic"):
            terms = {"against": against, "sample": 60, "seed": 2, "half_length": 9}
            grade = dicefootball.grade("torino_aimed", agent, **terms)
            yield f"{agent.__name__} {against}", asdict(grade)
    command = f"grade pocket random --sample 40 --seed 1 {HOUSE_FLAGS} --json"
    yield "command", json.loads(cli(command))


@part
def loaded_agents():
    """What load_agent gives can be called, copied, and passed on."""
    game = "torino_aimed"
    seen = dicefootball.solve(game, **SHORT).observations
    masked = {"observation": "masked", "outputs": "logits"}
    for name, agent, hints in (
        ("built-in", "heuristic", {}),
        ("baseline", "evens", {}),
        ("reply", "best_response:my_agents.py:moody", {}),
        ("code", "my_agents.py:moody", {}),
        ("module", linear(game), {"outputs": "logits"}),
        ("function", lambda given: given["observation"][:, -2:], masked),
        ("table", dicefootball.solve(game, **SHORT).probabilities, {}),
    ):
        loaded = dicefootball.load_agent(game, agent, **hints, **SHORT)
        twins = [copy.deepcopy(loaded)]
        if name != "function":
            twins.append(pickle.loads(pickle.dumps(loaded)))
        yield name, [outline(np.asarray(policy(seen), float)) for policy in (loaded, *twins)]
        yield f"{name} graded", dicefootball.grade(game, loaded, **SHORT).exploitability
    yield "a function is itself", dicefootball.load_agent(game, my_agents.moody) is my_agents.moody

    for source in (my_agents.Restless, "my_agents.py:Restless"):
        agent = dicefootball.load_agent(game, source)
        agent.reset()
        yield f"memory {type(source).__name__}", [[agent.act(row) for row in seen[:9]], agent.turns]
    table, dice = dicefootball.load_agent(game, "optimal", **SHORT), "wild/dice/torino_wild.toml"
    yield "other dice", dicefootball.grade(game, table, dice=dice, **SHORT).exploitability
    yield "other rules", dicefootball.grade("pocket", dicefootball.load_agent(game, "odds")).skill


@part
def starts_from_a_mistake():
    for game, levels in (("pocket_strict", {}), ("pocket_wild", {"num_levels": 3})):
        worst = dicefootball.grade(game, "never-tackle", half_length=9, **levels).mistakes[0]
        env = gymnasium.make(dicefootball.games()[game]["id"], half_length=9)
        seen, info = env.reset(seed=0, options={"observation": worst.observation})
        yield game, [outline(seen), info, worst.level]


@part
def copied_baselines():
    for rulebook in ("torino", "pocket"):
        copied = runpy.run_path(f"copies/{rulebook}.py")
        for game, policy in copied["HEURISTICS"].items():
            options = {"half_length": 6, **({"num_levels": 2} if "wild" in game else {})}
            word = f"copies/{rulebook}.py:{policy.__name__}"
            grades = (dicefootball.grade(game, agent, **options) for agent in (policy, word))
            yield game, [grade.exploitability for grade in grades]
        for name, policy in copied["BASELINES"].items():
            game_id = dicefootball.games()[rulebook]["id"]
            envs = gymnasium.make_vec(game_id, 8, opponent=policy)
            envs.reset(seed=0)
            yield name, outline(np.array([envs.step([1] * 8)[0] for _ in range(5)]))
