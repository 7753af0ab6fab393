"""Run a model's programs, and tell the model's failures from the machine's."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from galcal.errors import ModelFailure, ModelKilled, ModelTimeout, NodeFault
from galcal.models.base import ATTEMPTS

FULL_DISK_BYTES = 1_000_000
_OUTSIDE_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGXCPU, signal.SIGXFSZ}
_LIMITS = {
    "address space": resource.RLIMIT_AS,
    "data": resource.RLIMIT_DATA,
    "stack": resource.RLIMIT_STACK,
    "file size": resource.RLIMIT_FSIZE,
    "CPU time": resource.RLIMIT_CPU,
}


def process_limits() -> dict[str, int]:
    """The limits of `ulimit` that are in force."""
    limits = {name: resource.getrlimit(kind)[0] for name, kind in _LIMITS.items()}
    return {name: limit for name, limit in limits.items() if limit != resource.RLIM_INFINITY}


def attempt_seed(seed: int, attempt: int) -> int:
    """The last attempt changes the seed. It keeps its sign, to which generators give a meaning."""
    if attempt < ATTEMPTS - 1:
        return seed
    return seed - 1 if seed < 0 else seed + 1


@contextmanager
def node_faults(directory: Path) -> Iterator[None]:
    """Blame the machine for system errors, and for any failure with a full disk or file."""
    try:
        try:
            yield
        except ModelFailure as failure:
            if shutil.disk_usage(directory).free < FULL_DISK_BYTES:
                raise NodeFault(f"The disk holding {directory} is full.") from failure
            largest = process_limits().get("file size")
            if largest and any(path.lstat().st_size >= largest for path in directory.rglob("*")):
                raise NodeFault(
                    f"A file reached this shell's limit of {largest} bytes."
                ) from failure
            raise
    except OSError as error:
        raise NodeFault(str(error)) from error


class Runner:
    """Runs the programs of one attempt in turn, within one time limit."""

    def __init__(
        self, cwd: Path, environment: Mapping[str, str], log: Path, time_limit: float | None
    ) -> None:
        self.cwd = cwd
        self.environment = environment
        self.log = log
        self.time_limit = time_limit
        self.last_words = ""
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def run(self, name: str, arguments: Sequence[str], stdin: str = "") -> None:
        """Raise ModelFailure or NodeFault unless the program ends well."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a+b", buffering=0) as log, tempfile.TemporaryFile() as given:
            given.write(stdin.encode())
            given.seek(0)
            log.write(f"--- {name}\n".encode())
            start = log.tell()
            status = self._wait_for(arguments, given.fileno(), log.fileno())
            log.seek(max(start, log.seek(0, os.SEEK_END) - 4000))
            printed = log.read().decode(errors="replace").strip()
        self.last_words = f" It last printed: {printed.splitlines()[-1][:300]}" if printed else ""
        if status is None:
            raise ModelTimeout(f"{name} passed the time limit of {self.time_limit:g} s.")
        if status == 0:
            return
        # A shell reports death by signal n as 128 + n.
        number = -status if status < 0 else status - 128
        if number in _OUTSIDE_SIGNALS:
            raise NodeFault(
                f"{name} was stopped by {signal.Signals(number).name}: "
                "the job was cancelled, or passed a limit of time or file size."
            )
        if number == signal.SIGKILL:
            raise ModelKilled(f"{name} was killed by SIGKILL, as happens when memory runs out.")
        ending = f"crashed: {signal.strsignal(number)}" if status < 0 else f"gave status {status}"
        raise ModelFailure(f"{name} {ending}.{self.last_words}")

    def _wait_for(self, arguments: Sequence[str], stdin: int, log: int) -> int | None:
        """The exit status, or None after a time-out."""
        with _process_group() as group:
            child = subprocess.Popen(
                arguments,
                cwd=self.cwd,
                env=self.environment,
                stdin=stdin,
                stdout=log,
                stderr=log,
                process_group=group,
            )
            left = threading.TIMEOUT_MAX if self.time_limit is None else self.time_limit
            timer = threading.Timer(left - self.seconds, os.killpg, (group, signal.SIGKILL))
            timer.daemon = True
            timer.start()
            try:
                child.wait()
            finally:
                timer.cancel()
                timer.join()
        timed_out = child.returncode == -signal.SIGKILL and self.seconds >= left
        return None if timed_out else child.returncode


@contextmanager
def _process_group() -> Iterator[int]:
    """A process group that ends with the block, or with this process however that dies.

    Its leader waits on a pipe from here and then kills the group. Unlike a signal handler, that
    works from any thread and after SIGKILL. The pipe passes through a `cat` in this process's own
    group, so that Ctrl-C breaks it too.
    """
    script = "trap '' HUP INT TERM; read line; kill -s KILL 0"
    with (
        subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, process_group=0) as sh,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=sh.stdin),
    ):
        assert sh.stdin
        sh.stdin.close()
        yield sh.pid
