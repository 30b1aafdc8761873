"""Pickles a user's functions so that they load where the user's modules are not."""

import sys
import threading
from contextlib import ExitStack

import cloudpickle

from dicefootball.support.errors import InputError
from dicefootball.support.imports import INSTALLED

_ONE_AT_A_TIME = threading.RLock()  # all threads share cloudpickle's register of modules


def packed(thing: object, what: str) -> bytes:
    """With all that it uses of the user's own modules."""
    with _ONE_AT_A_TIME, ExitStack() as stack:
        already = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if is_users(name) and name not in already and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(thing))
        except Exception as error:
            raise InputError(
                f"{what} cannot be sent to a worker ({error}). Make such things inside the "
                "function that uses them."
            ) from error


def is_users(module: str | None) -> bool:
    """Whether it is neither Python's, nor ours, nor an installed library."""
    if module is None or module == "__main__":
        return True
    if module.partition(".")[0] in (*sys.stdlib_module_names, "dicefootball"):
        return False
    spec = getattr(sys.modules.get(module), "__dict__", {}).get("__spec__")
    file = str(getattr(spec, "origin", None))
    return file.endswith(".py") and not file.startswith(INSTALLED)
