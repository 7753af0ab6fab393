import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from galcal.errors import ModelFailure, ModelKilled, ModelTimeout, NodeFault
from galcal.models.process import Runner, node_faults

GRANDCHILD = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid"


def run(folder, script, time_limit=None):
    runner = Runner(folder, os.environ, folder / "log", time_limit)
    with node_faults(folder):
        runner.run("model", ["sh", "-c", script])
    return runner


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited in vain")


def has_ended(folder):
    try:
        return (
            Path("/proc", (folder / "pid").read_text().strip(), "stat").read_text().split()[2]
            == "Z"
        )
    except (FileNotFoundError, ProcessLookupError):
        return (folder / "pid").exists()


@pytest.mark.parametrize(
    ("script", "error", "message"),
    [
        ("echo bad value >&2; exit 3", ModelFailure, "status 3. It last printed: bad value"),
        ("ulimit -c 0; kill -SEGV $$", ModelFailure, "crashed: Segmentation fault"),
        ("kill -KILL $$", ModelKilled, "SIGKILL"),
        ("sh -c 'kill -TERM $$'; exit $?", NodeFault, "SIGTERM"),
        ("echo 1 | cat > /dev/full", ModelFailure, "No space left"),
        ("./absent", ModelFailure, "status 127"),
    ],
)
def test_who_is_blamed(tmp_path, script, error, message):
    with pytest.raises(error, match=message):
        run(tmp_path, script)


def test_any_failure_on_a_full_disk_is_the_nodes(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
    with pytest.raises(NodeFault, match="is full"):
        run(tmp_path, "exit 1")


def test_the_log_is_appended_to_and_its_words_are_not_judged(tmp_path):
    (tmp_path / "log").write_text("old\n")
    run(tmp_path, "echo Input/output error")
    assert (tmp_path / "log").read_text() == "old\n--- model\nInput/output error\n"


def test_a_time_out_ends_grandchildren(tmp_path):
    with pytest.raises(ModelTimeout):
        run(tmp_path, f"{GRANDCHILD}; wait", time_limit=1)
    wait_until(lambda: has_ended(tmp_path))


def test_stragglers_end_with_the_program(tmp_path):
    run(tmp_path, GRANDCHILD)
    wait_until(lambda: has_ended(tmp_path))


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)],
)
def test_the_model_does_not_outlive_its_job(tmp_path, send, number):
    code = (
        "import os, signal, sys, threading; from pathlib import Path\n"
        "from galcal.models.process import Runner\n"
        "signal.signal(signal.SIGINT, lambda *_: None)\n"
        "runner = Runner(Path(), os.environ, Path('log'), None)\n"
        "threading.Thread(target=runner.run, args=('model', ['sh', '-c', sys.argv[1]])).start()"
    )
    arguments = [sys.executable, "-c", code, f"{GRANDCHILD}; wait"]
    with subprocess.Popen(arguments, cwd=tmp_path, process_group=0) as job:
        try:
            wait_until((tmp_path / "pid").exists)
            assert not has_ended(tmp_path)
            send(job.pid, number)
            wait_until(lambda: has_ended(tmp_path))
        finally:
            job.kill()
