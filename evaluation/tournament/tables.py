"""The ranking as rows of text, and as CSV, Markdown and LaTeX."""

from itertools import permutations

from dicefootball.evaluation import markup
from dicefootball.evaluation.markup import figure
from dicefootball.evaluation.tournament.standings import RANKINGS, Rating, Standings
from dicefootball.support import storage
from dicefootball.support.text import printable

HEADER = ("Rank", "Agent", "Nash average", "Exploitability", "Skill", "Elo", "Nash weight")


def row(rating: Rating) -> list[str]:
    return [
        f"{rating.rank}{'=' * rating.tied}",
        printable(rating.label),
        figure(rating.nash_average, 4, rating.nash_interval),
        "≤ " * rating.upper_bound + figure(rating.exploitability),
        "≥ " * (rating.upper_bound and rating.skill is not None) + figure(rating.skill, 3),
        figure(rating.elo, 0, rating.elo_interval),
        figure(rating.nash_weight, 3),
    ]


def method(standings: Standings) -> str:
    """How the results were reached, in a sentence or two."""
    sampled = [pair for pair in standings.pairs if pair["method"] == "sampled"]
    tied = " A rank with = is shared." if any(rating.tied for rating in standings.ratings) else ""
    if not sampled:
        return f"Every pair is exact.{tied}"
    luck = "with the luck adjustment"
    if not sampled[0]["luck_adjusted"]:
        luck = "without the luck adjustment, as the game is too big to solve"
    return (
        f"{len(sampled)} of {len(standings.pairs)} pairs are sampled, {sampled[0]['matches']:,} "
        f"matches each, {luck}. Brackets are 95% intervals.{tied}"
    )


def ranking(standings: Standings) -> str:
    """What the order is by, and the widest case in which skill disagrees with it."""
    said, by_elo = f"Ranked by {RANKINGS[standings.rank_by]}.", standings.rank_by == "elo"
    other, upsets = RANKINGS["elo" if by_elo else "nash"], []
    for a, b in permutations(standings.ratings, 2):
        is_above = a.elo > b.elo if by_elo else a.nash_average > b.nash_average
        if is_above and a.skill is not None and b.skill is not None and b.skill > a.skill + 1e-9:
            high, low = (f"{printable(r.label)} (skill {r.skill:z.3f})" for r in (a, b))
            upsets.append((b.skill - a.skill, f"{other} puts {high} above {low}"))
    if not upsets:
        return said
    return (
        f"{said} The orders disagree: {max(upsets)[1]}. Skill is against the strongest "
        f"opponent, and {other} only against this field. See --rank-by."
    )


def as_csv(standings: Standings, kinds: list[str]) -> str:
    ratings = ("nash_average", "nash_low", "nash_high", "elo", "elo_low", "elo_high")
    regrets = [f"regret_{kind}" for kind in kinds]
    rows: list[list[object]] = [
        [
            "rank",
            "label",
            "tied",
            *ratings,
            "exploitability",
            "skill",
            *regrets,
            "nash_weight",
            "upper_bound",
        ]
    ]
    for r in standings.ratings:
        label = markup.csv_text(r.label)
        nash = r.nash_average, *(r.nash_interval or ("", ""))
        elo = r.elo, *(r.elo_interval or ("", ""))
        grade = r.exploitability, r.skill, *((r.regret or {}).get(kind) for kind in kinds)
        rows.append([r.rank, label, r.tied, *nash, *elo, *grade, r.nash_weight, r.upper_bound])
    return storage.as_csv(rows)


def as_markdown(standings: Standings) -> str:
    table = markup.markdown_table(HEADER, [*map(row, standings.ratings)], words=2)
    return f"{table}\n{method(standings)} {markup.markdown(ranking(standings))}\n"


def as_latex(standings: Standings) -> str:
    table = markup.latex_table(HEADER, [*map(row, standings.ratings)], words=2)
    notes = f"{method(standings)} Ranked by {RANKINGS[standings.rank_by]}."
    return markup.latex_fragment(table, notes)
