"""Two-player dice football environments whose agents can be graded exactly.

Importing this registers the games with Gymnasium, PettingZoo and OpenSpiel if that is installed.
Its public names are in __init__.pyi.
"""

from typing import Any

import lazy_loader

from dicefootball import registration
from dicefootball.support.errors import require
from dicefootball.support.version import VERSION

__version__ = VERSION
_load, _, _names = lazy_loader.attach_stub(__name__, __file__)

# These are left out of __all__, so that `import *` needs no extra.
_EXTRAS = {"GradeCallback": "train", "JaxFootball": "jax", "JaxState": "jax"}
__all__ = [name for name in _names if name not in _EXTRAS]


def __getattr__(name: str) -> Any:
    if name in _EXTRAS:
        require(_EXTRAS[name])
    return _load(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


registration.register_built_ins()
