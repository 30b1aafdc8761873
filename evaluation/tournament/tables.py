"""The ranking as rows of text, and as CSV, Markdown and LaTeX in which labels stay text."""

import html
import re
from itertools import permutations

from dicefootball.evaluation.tournament.standings import RANKINGS, Interval, Rating, Standings
from dicefootball.support import storage
from dicefootball.support.text import printable

HEADER = ("Rank", "Agent", "Nash average", "Exploitability", "Skill", "Elo", "Nash weight")
LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: rf"\mbox{{{character}}}" for character in "[]*-`',"},  # no ligatures or options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\mbox{\textless}",
    ">": r"\mbox{\textgreater}",
    "|": r"\textbar{}",
}
# TeX drops a character that its font lacks, and a fragment cannot load packages to prevent that.
GLYPH = r"""% \glyph takes a character from the first font that has it, or else prints its code.
\begingroup\makeatletter\tracinglostchars=3
\def\glyph#1#2{#2}\ifdefined\directlua\def\glyph#1#2{{\suppressfontnotfounderror=1
  \@for\family:=DejaVu Sans,Droid Sans Fallback,FandolSong,Noto Sans CJK SC\do{%
    \iffontchar\font"#1 \else\font\spare="name:\family:mode=harf" at \f@size pt \spare\fi}%
  \iffontchar\font"#1 #2\else\selectfont[U+#1]\fi}}\fi"""


BOUNDS = str.maketrans({"≤": r"\le", "≥": r"\ge"})


def figure(value: float | None, places: int = 4, interval: Interval | None = None) -> str:
    if value is None:
        return "n/a"
    span = f" [{interval[0]:z.{places}f}, {interval[1]:z.{places}f}]" if interval else ""
    return f"{value:z.{places}f}{span}"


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
        label = printable(r.label)
        guard = "'" * label.lstrip().startswith(tuple("=+-@"))  # or a spreadsheet would run it
        nash = r.nash_average, *(r.nash_interval or ("", ""))
        elo = r.elo, *(r.elo_interval or ("", ""))
        grade = r.exploitability, r.skill, *((r.regret or {}).get(kind) for kind in kinds)
        rows.append(
            [r.rank, guard + label, r.tied, *nash, *elo, *grade, r.nash_weight, r.upper_bound]
        )
    return storage.as_csv(rows)


def as_markdown(standings: Standings) -> str:
    lines = [list(HEADER), ["---:", "---", *["---:"] * 5]]
    for rank, label, *figures in map(row, standings.ratings):
        lines.append([rank, _markdown(label), *figures])
    notes = f"\n{method(standings)} {_markdown(ranking(standings))}\n"
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + notes


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~!#$@:])", r"\\\1", html.escape(text, quote=False))


def as_latex(standings: Standings) -> str:
    lines = [r"\begin{tabular}{rlrrrrr}", r"\toprule", " & ".join(HEADER) + r" \\", r"\midrule"]
    for rank, label, *figures in map(row, standings.ratings):
        name = "".join(LATEX.get(c, c) if c.isascii() else _glyph(c) for c in label)
        numbers = [text if text == "n/a" else f"${text.translate(BOUNDS)}$" for text in figures]
        lines.append(" & ".join([rank, name, *numbers]) + r" \\")
    engine, table = "pdflatex", "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
    if not table.isascii():
        engine, table = "lualatex", f"{GLYPH}\n{table}\\endgroup"
    notes = f"{method(standings)} Ranked by {RANKINGS[standings.rank_by]}."
    return f"% Compile with {engine} and \\usepackage{{booktabs}}\n% {notes}\n{table}\n"


def _glyph(character: str) -> str:
    return rf"\glyph{{{ord(character):04X}}}{{{character}}}"
