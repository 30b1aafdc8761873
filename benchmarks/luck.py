"""How many times fewer matches the luck adjustment needs for the same error."""

from measure import GAMES, table

import dicefootball

MATCHES = 100_000


def row(game: str, agent: str) -> list[str]:
    result = dicefootball.match(game, agent, "random", sample=MATCHES)
    plain = result.win + result.loss - (result.win - result.loss) ** 2
    factor = f"{plain / MATCHES / result.stderr**2:.1f}" if result.stderr else "no noise is left"
    return [game, agent, factor]


agents = {game: ["always-tackle" if "pocket" in game else "odds", "optimal"] for game in GAMES}
table(["Game", "Against random", "Factor"], (row(g, a) for g in GAMES for a in agents[g]))
