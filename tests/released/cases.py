"""Chooses the seeded cases to pin.

Every set of rules meets every interface and kind of opponent. The other options are dealt out
among them, since all their combinations would take minutes.
"""

from itertools import product
from random import Random

import dicefootball

BRIEF = {"half_length": 4, "tiebreak": True}  # mostly extra time and shoot-outs
CLOCKS = BRIEF, {"half_length": 11}, {}, {"tiebreak": True}
ODDITIES = (
    ("torino_aimed", {"half_length": 1, "tiebreak": True}),
    ("torino", {"half_length": 9, "tiebreak": True, "dice": "dice/torino.toml"}),
    ("pocket", {"half_length": 9, "tiebreak": True, "dice": "dice/pocket.toml"}),
)
FIXED = "torino", "torino_loaded", "torino_aimed", "pocket", "pocket_strict"
WILD = "torino_wild", "pocket_wild"
FEW_LEVELS, ONE_LEVEL = {"start_level": 9_999_990, "num_levels": 3}, {"level": 10_000_007}
BATCHES = (
    ("make_vec", {}),
    ("make_vec", {"autoreset_mode": "SameStep"}),
    ("sb3_vec_env", {}),
)
COPIES = "deepcopy", "pickle"
# A small batch asks its opponent as play goes, and over short halves tabulates it part-way. The
# larger ones tabulate at once, and the largest is more than one block and one thread's share.
SMALL, MEDIUM, LARGE = 3, 150, 4200


def cases():
    """For each set of rules, its cases, all in the words that seeded.py reads."""
    chosen = {}
    for game, rules in [*product(FIXED, CLOCKS), *ODDITIES]:
        chosen[words(game, **rules)] = playing(game, rules) + learning(game) * (rules == BRIEF)
    for game, rules in product(FIXED, CLOCKS[:3]):
        chosen[words(game, **rules)] += mixes_and_starts(game, rules)
    for game in WILD:
        house = {"dice": f"wild/dice/{game}.toml"}
        for clock, levels in product(CLOCKS[:3], ({}, FEW_LEVELS, ONE_LEVEL, house)):
            chosen[words(game, **clock, **levels)] = on_levels(game, clock, levels)
    chosen[words("torino_aimed", half_length=700)] = [  # past the solver's limit
        words("match", a="heuristic", b="function", sample=20, seed=1),
        words("make_vec", opponent="function", num_envs=SMALL, steps=600, seed=2),
    ]
    return chosen


def words(name, **options):
    return " ".join([name, *(f"{k}={v!r}".replace(" ", "") for k, v in options.items())])


def baselines(game):
    return dicefootball.games()[game]["agents"][:3]


def playing(game, rules):
    deal, is_short = Random(words(game, **rules)), "half_length" in rules
    # Each baseline's jump tables are slow to compile, so the long games take one.
    steady = baselines(game) if is_short else [deal.choice(baselines(game))]
    opponents = [*steady, "heuristic", "optimal", "function"]
    # Enough for a whole match, in which a Torino seat decides far more often.
    steps = 24 if is_short or "pocket" in game else 70
    chosen = []

    def add(interface, **options):
        chosen.append(words(interface, **options, seed=deal.randrange(100)))

    def add_env(interface, observation=None, **options):
        observation = observation or deal.choice(["vector", "dict", "index"])
        add(interface, observation=observation, reward=deal.choice(["win", "goals"]), **options)

    for observation in ("vector", "dict", "index"):
        for interface in ("aec", "parallel"):
            add_env(interface, observation, steps=2 * steps)
        add_env("batch_env", observation, num_envs=SMALL, steps=steps)
    for interface in ("aec", "parallel"):
        add_env(interface, then="clone", steps=steps)
        add_env(interface, then=deal.choice(COPIES), max_cycles=5, steps=16)
    add_env("batch_env", then=deal.choice(COPIES), num_envs=MEDIUM, steps=steps)

    for opponent in opponents:
        add_env("solo", opponent=opponent, steps=2 * steps)
        for interface, mode in BATCHES:
            num_envs = deal.choice([SMALL, MEDIUM]) if is_short else SMALL
            add_env(interface, **mode, opponent=opponent, num_envs=num_envs, steps=steps)
    for then in ("clone", deal.choice([*COPIES, *opponents])):
        add_env("solo", opponent=deal.choice(opponents), then=then, steps=steps)
    for then in (deal.choice(COPIES), deal.choice(opponents)):
        interface, mode = deal.choice(BATCHES)
        options = {"opponent": deal.choice(opponents), "then": then, "num_envs": SMALL}
        add_env(interface, **mode, **options, steps=steps)

    if not is_short:
        large = {"num_envs": LARGE, "steps": steps * 2 // 3, "num_threads": deal.choice([1, 2])}
        if rules:
            add_env("batch_env", **large)
        for opponent in opponents[::2] if rules else opponents[1::2]:
            interface, mode = deal.choice(BATCHES)
            add_env(interface, **mode, opponent=opponent, **large)

    add("openspiel", steps=60 if is_short else 300)
    add("match", a="function", b=deal.choice(opponents), sample=200)
    more_than_a_batch = rules == CLOCKS[1]
    add("match", a=deal.choice(opponents), b="optimal", sample=8500 if more_than_a_batch else 200)
    add("match", a=deal.choice(opponents), b="memory", sample=12 if is_short else 4)
    add("watch", a="function", b=deal.choice(opponents))
    add("watch", a="memory", b="optimal")
    return chosen


class Dealer:
    """Collects cases, and deals each a seed and the options that it leaves open."""

    def __init__(self, game, rules, encodings=("vector", "dict", "masked")):
        self.deal, self.encodings, self.cases = Random(words(game, **rules)), encodings, []
        self.steps = 24 if "half_length" in rules or "pocket" in game else 70

    def add(self, interface, **options):
        self.cases.append(words(interface, **options, seed=self.deal.randrange(100)))

    def add_env(self, interface, **options):
        if interface not in ("jax_env", "starts"):
            options["observation"] = self.deal.choice(self.encodings)
        reward = self.deal.choice(["win", "goals"])
        self.add(interface, **{"reward": reward, "steps": self.steps, **options})


def mixes_and_starts(game, rules):
    dealer = Dealer(game, rules)
    for opponent in ("mix", f"mix:{baselines(game)[1]}@3,optimal"):
        dealer.add_env("solo", opponent=opponent, steps=2 * dealer.steps)
        for interface, mode in BATCHES:
            dealer.add_env(interface, **mode, opponent=opponent, num_envs=MEDIUM)
    for then in ("clone", "pickle", "mix"):
        dealer.add_env("solo", opponent="mix", then=then)
    dealer.add_env("make_vec", opponent="random", then="mix", num_envs=SMALL)
    dealer.add_env("partial_resets", opponent="mix", num_envs=5, max_episode_steps=7)
    dealer.add_env("starts", steps=12)
    dealer.add("watch", a="mix", b="mix:random,heuristic")
    if rules != CLOCKS[1]:  # each takes a second to compile
        dealer.add_env("jax_env", num_envs=16, autoreset=rules == BRIEF or game == "pocket")
    return dealer.cases


def on_levels(game, clock, levels):
    has_one = levels not in ({}, FEW_LEVELS)
    dealer = Dealer(game, clock | levels, ("vector", "dict", "masked", *["index"] * has_one))
    opponents = [*baselines(game)[::2], "heuristic", "function", "mix", *["optimal"] * bool(levels)]
    for interface, then in product(("aec", "parallel"), (None, "clone", "pickle")):
        dealer.add_env(interface, then=then)
    dealer.add_env("batch_env", num_envs=MEDIUM, then=dealer.deal.choice(COPIES))
    for opponent in opponents:
        dealer.add_env("solo", opponent=opponent, then=dealer.deal.choice([None, "clone", *COPIES]))
        for interface, mode in BATCHES:
            num_envs = dealer.deal.choice([SMALL, MEDIUM]) if clock else SMALL
            then = dealer.deal.choice([None, *COPIES, "function"])
            dealer.add_env(interface, **mode, opponent=opponent, num_envs=num_envs, then=then)
    dealer.add_env("partial_resets", opponent="random", num_envs=5, max_episode_steps=7)
    dealer.add("watch", a="function", b="optimal")
    dealer.add("watch", a="memory", b="mix")
    if not clock:
        dealer.add_env("make_vec", opponent="random", num_envs=LARGE, num_threads=2)
    if clock == BRIEF or (not clock and not levels):
        dealer.add_env("jax_env", num_envs=16, autoreset=levels != ONE_LEVEL)
    if levels in (FEW_LEVELS, ONE_LEVEL):
        dealer.add_env("starts", steps=4 if levels == FEW_LEVELS else 2)
    if has_one:
        dealer.add("openspiel", steps=60)
        dealer.add("match", a="function", b="optimal", sample=200)
        dealer.add("match", a="optimal", b="memory", sample=6)
    if has_one and clock == BRIEF:
        dealer.add("q_learning", opponent={"self": 1, "heuristic": 1}, reward="goals")
    return dealer.cases


def learning(game):
    mix = {"self": 3, baselines(game)[1]: 1, "heuristic": 2, "random": 0.5}
    alone = {"torino_aimed": ["self"], "pocket": ["random"]}
    return [
        words("q_learning", opponent=opponent, reward=reward, seed=5)
        for opponent, reward in zip([mix, *alone.get(game, [])], ["goals", "win"], strict=False)
    ]
