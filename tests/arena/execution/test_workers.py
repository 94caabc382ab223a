import time
from threading import Thread

import pytest

from fantan.arena.execution.workers import local_workers
from tests.arena.common import wait_until


@pytest.mark.slow
def test_workers_that_end_in_the_middle_of_an_answer_are_not_waited_for(tmp_path):
    answers, (go, unread, sent, ended) = [], (tmp_path / name for name in "abcd")

    def close_too_soon():
        with local_workers(2) as workers:
            small = workers.call(lambda: wait_until(go.exists))
            answers.append(workers.call(lambda: wait_until(unread.exists) or sent.touch() or bytes(10**7)))
            # While this callback runs no answer is read, so the large one fills the pipe.
            small.add_done_callback(lambda _: unread.touch() or wait_until(ended.exists) or time.sleep(0.5))
            go.touch()
            wait_until(sent.exists)
            time.sleep(0.3)
            ended.touch()

    (closing := Thread(target=close_too_soon, daemon=True)).start()
    closing.join(180)
    assert not closing.is_alive()
    assert answers[0].done()
