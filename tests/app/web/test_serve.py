import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from fantan.app.web.server import listen
from tests.app.web.serving import Site
from tests.common import run_cli
from tests.platforms import press_ctrl_c, start_interruptible

HANGS = """
import time
def hangs(view):
    print("thinking", flush=True)
    time.sleep(600)
"""


@pytest.mark.slow
def test_serve_listens_on_loopback_and_stops_at_ctrl_c_even_with_bots_that_fail_or_hang(tmp_path):
    bot = tmp_path / "my bøt.py"
    bot.write_text("class First:\n    def act(self, view):\n        return 1 / 0\n" + HANGS)
    flags = ["--port", "0", "--game", "femkamp", "--rule", "points.queen=5"]
    with start_interruptible(
        [sys.executable, "-m", "fantan", "serve", f"{bot}:First", f"{bot}:hangs", *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            reply = httpx.get(url + "api/setup", trust_env=False, timeout=120)
            assert reply.json()["opponents"][:3] == ["First", "hangs", "champion"]
            assert reply.json()["start"]["rules"]["points"]["queen"] == 5
            assert str(tmp_path) not in reply.text
            with Site(url, []) as site, pytest.raises(httpx.HTTPStatusError, match="502"):
                site.play(site.open_table(opponents=["First"]))
            with Site(url, []) as site, ThreadPoolExecutor() as pool:
                pool.submit(site.play, site.open_table(opponents=["hangs"]))
                assert server.stdout.readline() == "thinking\n"
                press_ctrl_c(server)
                assert server.wait(120) == 130
            said = server.stderr.read()
            assert "Traceback" not in said
            assert "t.py, line 3, in act\n  fan_tan, seat " in said
        finally:
            server.kill()


def test_bad_flags_get_a_short_message():
    with listen("127.0.0.1", 0) as taken:
        busy = run_cli("serve", "--port", taken.getsockname()[1])
    for result, message in [
        (busy, "choose another --host or --port"),
        (run_cli("serve", "--port", 70000), "--port must be"),
        (run_cli("serve", "--port", 0, "--seed", -1), "seed must be"),
        (run_cli("serve", "--port", 0, "--by", "perfect"), "perfect plays only"),
        (run_cli("serve", "--port", 0, "heurstic"), "did you mean 'heuristic'?"),
    ]:
        assert (result.status, result.out) == (2, "")
        assert message in result.err
