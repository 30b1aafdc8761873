import dicefootball

grade = dicefootball.grade("pocket_strict", "always-tackle")
print(grade)

tuning = {"split": "tuning", "num_levels": 4}
print(dicefootball.skill("torino_wild", "heuristic", **tuning))

grade = dicefootball.grade("torino_wild", "heuristic", num_threads=2, **tuning)
print(grade.skill_interval, grade.by_level[0])
