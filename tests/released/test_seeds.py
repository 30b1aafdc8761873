"""A seed gives the matches that it gave in every release."""

from released.seeded import fingerprint


def test_a_seed_gives_the_same_matches(rules, pinned):
    changed = [case for case, digest in pinned.items() if fingerprint(rules, case) != digest]
    assert not changed, "\n".join([f"These cases of {rules} have changed:", *changed])
