"""A failure counts against a point only on evidence, and damage is mended."""

import errno
import fcntl
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from galcal import files
from galcal.campaign import attempt, execute
from galcal.cli import main
from galcal.errors import InputError, NodeFault
from tests.campaign.desk import Desk

KILLED = "p['alpha'] > -0.75 and os.kill(os.getpid(), 9)"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(execute, "FIRST_PAUSE", 1e-4)


def undisturbed(desk, monkeypatch):
    calm = Desk(desk.root / "calm", monkeypatch)
    calm.study = desk.study
    calm.run()
    return calm.status()


@contextmanager
def limited(kind, limit):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


@pytest.mark.parametrize(
    ("fault", "batch"),
    [("open('/unmounted')", 1), ("os.kill(os.getpid(), 7)", 50), ("sys.exit(41)", 2)],
)
def test_a_passing_outage_changes_no_number(desk, monkeypatch, fault, batch):
    desk.write_model(f"10 < count <= 30 and {fault}")
    desk.study |= {"batch": batch, "method": {"kind": "optimise", "runs": 16}}
    desk.run()
    assert desk.status() == undisturbed(desk, monkeypatch)
    assert "16 done, 0 pending, 0 failed" in desk.status()


def test_a_lasting_outage_stores_nothing(desk, monkeypatch):
    monkeypatch.setattr(execute, "PATIENCE_SECONDS", 0)
    desk.write_model("count > 3 and sys.exit('no licence')")
    with pytest.raises(NodeFault, match=r"fault is the machine's.*no licence"):
        desk.run()
    assert "3 done, 5 pending, 0 failed" in desk.status()


def test_an_outage_from_the_first_run_stops_early_and_leaves_no_mark(desk, monkeypatch):
    desk.write_model("os.path.exists(os.environ['CALLS'] + '.down') and sys.exit('no licence')")
    desk.study |= {"batch": 5, "method": {"kind": "optimise", "runs": 40, "first_design": 40}}
    (desk.root / "calls.down").touch()
    with pytest.raises(InputError, match=r"Every run tried fails.*no licence"):
        desk.run()
    assert len(desk.calls()) <= execute.MOST_IN_A_ROW + execute.MOST_TRIED
    (desk.root / "calls.down").unlink()
    assert desk.run() == 40


def test_a_file_size_limit_leaves_its_runs_pending(desk):
    desk.write_model("p['alpha'] > -0.9 and open('big', 'wb').write(bytes(3_000_000))")
    with limited(resource.RLIMIT_FSIZE, 2_000_000), pytest.raises(NodeFault, match="limit of"):
        desk.run()
    assert ", 0 failed" in desk.status()
    desk.run()
    assert "8 done" in desk.status()


def test_failures_under_a_memory_limit_reopen_when_it_is_raised(desk):
    desk.write_model(
        "import mmap; p['alpha'] > -0.75 and mmap.mmap(-1, 2**36, flags=2 | 32 | 16384)"
    )
    with limited(resource.RLIMIT_AS, 2**35):
        desk.run()
        assert "7 done, 0 pending, 1 failed" in desk.status()
        assert desk.run() == 0
    assert desk.run() == 1


def test_a_point_that_is_always_killed_is_given_up(desk):
    desk.write_model(KILLED)
    desk.run()
    assert "7 done, 0 pending, 1 failed" in desk.status()
    assert "SIGKILL" in desk.status() and "alpha = -0.6" in desk.status()


def test_on_a_cluster_it_first_gets_more_memory(desk):
    desk.write_model(KILLED)
    for _ in range(execute.MOST_KILLS):
        with pytest.raises(NodeFault, match="asks for more"):
            desk.run(cores=None)
    desk.run(cores=None)
    assert "7 done, 0 pending, 1 failed" in desk.status()


def test_a_run_whose_job_never_ends_can_be_skipped(desk, capsys):
    desk.write_model("p['alpha'] > -0.75 and os.kill(os.getpid(), 15)")
    with pytest.raises(NodeFault, match="SIGTERM"):
        desk.run()
    assert "was cut off" in desk.status()
    main(["skip", str(desk.path), "--results", str(desk.results)])
    assert "Gave up 1" in capsys.readouterr().out
    desk.run()
    assert "7 done, 0 pending, 1 failed" in desk.status()


def test_a_warning_costs_no_run(desk):
    desk.write_model("print('cache: Input/output error, No space left on device; going on')")
    assert desk.run() == 8


def test_a_model_that_ignores_its_parameters_is_stopped(desk):
    desk.write_model("p = dict(log_phi=-1, m_star=-21, alpha=-1)")
    with pytest.raises(InputError, match="does not depend on the parameters"):
        desk.run()


@pytest.mark.parametrize(
    "pattern",
    [
        "ledger/*/000001.json",
        "rounds/*/table.h5",
        "rounds/*/round.json",
        "rounds/*/proposal.json",
        ".written.json",
        "../store/models/*.json",
    ],
)
@pytest.mark.parametrize("deleted", [False, True])
def test_damaged_bookkeeping_is_rebuilt_with_no_run(desk, pattern, deleted):
    desk.study["method"]["runs"] = 16
    desk.run()
    before, paths = desk.status(), list((desk.results / "s").glob(pattern))
    for path in paths:
        path.unlink() if deleted else path.write_bytes(path.read_bytes()[:9])
    assert paths and (desk.run(), desk.status()) == (0, before)


def test_a_truncated_run_is_made_again(desk):
    desk.run()
    before, path = desk.status(), desk.stored()[0]
    path.write_bytes(path.read_bytes()[:1000])
    shutil.rmtree(desk.results / "s/rounds")
    assert (desk.run(), desk.status()) == (1, before)
    assert (desk.results / "store/damaged" / path.name).exists()


def test_a_claim_is_a_posix_lock(tmp_path):
    code = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    other = [sys.executable, "-c", code, tmp_path / "claim"]
    with files.locked(tmp_path / "claim"):
        assert subprocess.run(other, capture_output=True).returncode == 1
    assert subprocess.run(other).returncode == 0


def test_with_no_locks_only_the_folders_of_dead_jobs_are_removed(desk, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "lockf", no_locks)
    dead = subprocess.check_output(["sh", "-c", "echo $$"], text=True).strip()
    owners = [f"{attempt._HOST}-{dead}", f"{attempt._HOST}-1", f"else-{dead}"]
    folders = [desk.results / f"store/scratch/{'a' * 12}_z0_v0_{owner}" for owner in owners]
    for folder in folders:
        folder.mkdir(parents=True)
    assert desk.run() == 8
    assert [folder.exists() for folder in folders] == [False, True, True]
