"""The ranking as rows of text, and as CSV, Markdown and LaTeX in which labels stay text."""

import html
import re

from dicefootball.evaluation.tournament.standings import Interval, Rating, Standings
from dicefootball.support import storage
from dicefootball.support.text import printable

HEADER = ("Rank", "Agent", "Nash average", "Exploitability", "Skill", "Elo")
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
        figure(rating.exploitability),
        figure(rating.skill, 3),
        figure(rating.elo, 0, rating.elo_interval),
    ]


def method(standings: Standings) -> str:
    """How the results were reached, in a sentence or two."""
    sampled = [pair for pair in standings.pairs if pair["method"] == "sampled"]
    tied = " A rank with = is shared." if any(rating.tied for rating in standings.ratings) else ""
    if not sampled:
        return f"Every pair is exact.{tied}"
    luck = "with the luck adjustment"
    if not sampled[0]["luck_adjusted"]:
        luck = "without the luck adjustment, as the game is too long to solve"
    return (
        f"{len(sampled)} of {len(standings.pairs)} pairs are sampled, {sampled[0]['matches']:,} "
        f"matches each, {luck}. Brackets are 95% intervals.{tied}"
    )


def as_csv(standings: Standings, kinds: list[str]) -> str:
    ratings = ("nash_average", "nash_low", "nash_high", "elo", "elo_low", "elo_high")
    regrets = [f"regret_{kind}" for kind in kinds]
    rows: list[list[object]] = [
        ["rank", "label", "tied", *ratings, "exploitability", "skill", *regrets]
    ]
    for r in standings.ratings:
        label = printable(r.label)
        guard = "'" * label.lstrip().startswith(tuple("=+-@"))  # or a spreadsheet would run it
        nash = r.nash_average, *(r.nash_interval or ("", ""))
        elo = r.elo, *(r.elo_interval or ("", ""))
        grade = r.exploitability, r.skill, *((r.regret or {}).get(kind) for kind in kinds)
        rows.append([r.rank, guard + label, r.tied, *nash, *elo, *grade])
    return storage.as_csv(rows)


def as_markdown(standings: Standings) -> str:
    lines = [list(HEADER), ["---:", "---", *["---:"] * 4]]
    for rank, label, *figures in map(row, standings.ratings):
        text = re.sub(r"([\\`*_\[\]|~!#$@:])", r"\\\1", html.escape(label, quote=False))
        lines.append([rank, text, *figures])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{method(standings)}\n"


def as_latex(standings: Standings) -> str:
    lines = [r"\begin{tabular}{rlrrrr}", r"\toprule", " & ".join(HEADER) + r" \\", r"\midrule"]
    for rank, label, *figures in map(row, standings.ratings):
        name = "".join(LATEX.get(c, c) if c.isascii() else _glyph(c) for c in label)
        numbers = [text if text == "n/a" else f"${text}$" for text in figures]
        lines.append(" & ".join([rank, name, *numbers]) + r" \\")
    engine, table = "pdflatex", "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
    if not table.isascii():
        engine, table = "lualatex", f"{GLYPH}\n{table}\\endgroup"
    return f"% Compile with {engine} and \\usepackage{{booktabs}}\n% {method(standings)}\n{table}\n"


def _glyph(character: str) -> str:
    return rf"\glyph{{{ord(character):04X}}}{{{character}}}"
