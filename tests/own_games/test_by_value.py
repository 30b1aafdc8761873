"""A user's functions reach a worker that cannot import their module."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import tiny

from dicefootball.support.by_value import packed


class Pause:
    """Being pickled, it says so, and then gives another thread a moment to catch up."""

    def __init__(self):
        self.reached, self.may_go_on = threading.Event(), threading.Event()

    def __reduce__(self):
        self.reached.set()
        self.may_go_on.wait(0.5)
        return str, ()


def test_a_function_goes_by_value_though_another_thread_is_packing():
    first, second = Pause(), Pause()
    first.may_go_on = second.reached
    with ThreadPoolExecutor(2) as pool:
        earlier = pool.submit(packed, first, "The first")
        earlier.add_done_callback(lambda _: second.may_go_on.set())
        first.reached.wait()
        later = pool.submit(packed, (second, tiny.turn), "The second")
    _, turn = pickle.loads(later.result())
    assert turn is not tiny.turn  # a pickle by name would give that very function
