"""TorchRL's PPO loss, in self-play through its own PettingZoo wrapper."""

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import PettingZooWrapper, check_env_specs
from torchrl.modules import ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import dicefootball

GAME, ROUNDS, STEPS = "torino_loaded", 40, 1000
SEEN, ACTION, ADVANTAGE = ("player", "observation"), ("player", "action"), ("player", "advantage")

torch.manual_seed(0)
torch.set_num_threads(1)
check_env_specs(PettingZooWrapper(dicefootball.env(GAME), use_mask=True))  # AEC needs the mask
env = PettingZooWrapper(dicefootball.parallel_env(GAME, reward="goals"), seed=0)

width = len(dicefootball.columns(GAME))
network = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 2))
actor = ProbabilisticActor(
    TensorDictModule(network, [SEEN], [("player", "logits")]),
    in_keys={"logits": ("player", "logits")},
    out_keys=[ACTION],
    distribution_class=torch.distributions.Categorical,
    return_log_prob=True,
)
ppo = ClipPPOLoss(actor, None, entropy_bonus=False)
ppo.set_keys(action=ACTION, advantage=ADVANTAGE)
optimizer = torch.optim.Adam(network.parameters(), 0.01)

for _ in range(ROUNDS):
    with torch.no_grad():
        rollout = env.rollout(STEPS, actor, break_when_any_done=False)
    # A shot is settled within its step, so that step's reward will do for an advantage.
    asked = rollout["player", "info", "asked"].unsqueeze(-1)
    reward = rollout["next", "player", "reward"]
    rollout[ADVANTAGE] = (reward - reward[asked > 0].mean()) * asked
    print(
        asked.shape,
        asked.float().mean(),
        reward[asked > 0].mean(),
        dicefootball.grade(GAME, network).skill,
    )
    for _ in range(6):
        optimizer.zero_grad()
        ppo(rollout)["loss_objective"].backward()
        optimizer.step()

grade = dicefootball.grade(GAME, network)
print(f"skill {grade.skill:.3f}, greedy {grade.greedy.skill:.3f}")
assert grade.skill > 0.3
