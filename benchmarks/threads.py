"""Two threads beside one. The tests show that the results are identical."""

from measure import ALL_GAMES, rates, table, vector_work

ENVS = 100_000


def speed_up(game: str) -> str:
    rate = rates({str(n): vector_work(game, ENVS, num_threads=n) for n in (1, 2)})
    return f"{rate['2'] / rate['1']:.2f}"


table(["Game", "Two threads, × one"], ([game, speed_up(game)] for game in ALL_GAMES))
