import numpy as np

import dicefootball

column = dicefootball.columns("pocket")


def careful(observations):
    tackle = 1 - observations[:, column["decision=area"]]
    return np.stack([1 - tackle, tackle], axis=1)


print(dicefootball.grade("pocket_strict", careful).skill)

import torch

network = torch.nn.Linear(len(column), 2)
grade = dicefootball.grade("pocket_strict", network)
assert grade.reading == "a torch module that returns logits"


class Alternating:
    def reset(self):
        self.action = 0

    def act(self, observation):
        self.action = 1 - self.action
        return self.action


print(dicefootball.match("pocket", Alternating(), "random", sample=100).value)

both = dicefootball.mix([("heuristic", 3), (careful, 1)])
print(dicefootball.match("pocket_strict", both, "random").value)
