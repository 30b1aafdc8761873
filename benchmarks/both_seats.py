"""batch_env beside make_vec. Each has a fresh process, where new arrays can cost page faults."""

import statistics

from measure import ALL_GAMES, in_a_process, table

ENVS, ROUNDS = 4096, 3
RATE = "import measure; print(measure.rates({{0: measure.{}({!r}, {})}}, 3, 0.2)[0])"


def rate(work: str, game: str) -> float:
    return in_a_process(RATE.format(work, game, ENVS), own_time=True)[0]


def row(game: str) -> list[str]:
    turns = [(rate("both_seats_work", game), rate("vector_work", game)) for _ in range(ROUNDS)]
    both, vector = map(statistics.median, zip(*turns, strict=True))
    return [game, f"{both / 1e6:.1f}", f"{vector / 1e6:.1f}", f"{both / vector:.2f}"]


table(["Game", "batch_env, M steps/s", "make_vec, M steps/s", "Ratio"], map(row, ALL_GAMES))
