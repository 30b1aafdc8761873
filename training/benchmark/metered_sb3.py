"""A task's env for Stable-Baselines3. It is apart, since that library is slow to import."""

from dicefootball.envs.adapters.sb3 import SB3Football
from dicefootball.training.benchmark.meter import Uncopyable
from dicefootball.training.benchmark.metered import MeteredEngine


class MeteredSB3(Uncopyable, SB3Football):
    engine: MeteredEngine

    def close(self) -> None:
        self.engine.account.close()
        super().close()
