"""Rewrites the tables of the rulebook pages from the code. Run it with `make docs`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import dicefootball
from dicefootball.envs.columns import NUMBERS, columns_of
from dicefootball.envs.games import GAMES, rules_of
from dicefootball.envs.games.torino import rules as torino
from dicefootball.envs.model.options import load_family

FACES = list("123456")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def torino_rules() -> dict[str, str]:
    opening = torino.opening_roll(torino.State(0, (0, 0)))
    dice = {name: load_family(name, {}).options["dice"] for name in variants("torino")}
    return {
        "opening": table(["Face", "Result"], enumerate((o.commentary for o in opening), 1)),
        "targets": table(
            ["Shot from", "Faces on target"],
            ((place, ", ".join(map(str, faces))) for place, faces in torino.ON_TARGET.items()),
        ),
        "dice": table(
            ["Game", "Shot dice", "Die", *FACES],
            (
                [f"`{name}`", file["shot_dice"], die, *(f"{weight:g}" for weight in file[key])]
                for name, file in dice.items()
                for die, key in enumerate(("shot", "other_shot"))
                if key in file and not GAMES[name].wild
            ),
        ),
    }


def pocket_rules() -> dict[str, str]:
    dice = load_family("pocket", {}).options["dice"]
    dice["tackle in `pocket_strict`"] = load_family("pocket_strict", {}).options["dice"]["tackle"]
    rows = [[die, *faces] for die, faces in dice.items() if isinstance(faces, list)]
    return {"dice": table(["Die", *FACES], rows).replace("*", "★")}


OWN_TABLES = {"torino": torino_rules, "pocket": pocket_rules}  # of each rulebook that has a page


def variants(rulebook: str) -> dict[str, dict[str, str]]:
    return {n: game for n, game in dicefootball.games().items() if n.startswith(rulebook)}


def blocks(rulebook: str) -> dict[str, str]:
    games = [[f"`{n}`", f"`{g['id']}`", g["about"]] for n, g in variants(rulebook).items()]
    actions = [[f"`{kind}`", *both] for kind, both in rules_of(rulebook).decisions.items()]
    labelled = columns_of(rulebook).labels.items()
    fields = [[f"`{name}`", ", ".join(labels), "one-hot"] for name, labels in labelled]
    fields += [[f"`{f}`", f"{n.low:,} to {n.high:,}", f"÷ {n.unit}"] for f, n in NUMBERS.items()]
    width = f"In the vector ({len(dicefootball.columns(rulebook))} columns)"
    return {
        "games": table(["Game", "Registry id", "About"], games),
        "actions": table(["Decision", "Action 0", "Action 1"], actions),
        "observations": table(["Field", "Values", width], fields),
        **OWN_TABLES[rulebook](),
    }


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    fresh = {}
    for rulebook in OWN_TABLES:
        path = Path(__file__).with_name(f"{rulebook}.md")
        text = path.read_text("utf-8")
        for name, block in blocks(rulebook).items():
            marks = f"<!-- generated: {name} -->\n", "<!-- end -->"
            text, found = re.subn(".*?".join(marks), f"{block}\n".join(marks), text, flags=re.S)
            if not found:
                raise ValueError(f"{path} has no place for the table {name}.")
        fresh[path] = text
    return fresh


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, "utf-8")
