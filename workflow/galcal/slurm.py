"""Questions to SLURM, for the executor and for `galcal check`."""

import re
import shutil
import subprocess

ANSWER_SECONDS = 60
_PASSING = re.compile(
    "MaxSubmit|Unable to contact|Socket timed out|temporarily un|Connection refused"
    "|Zero Bytes|backup controller|Transport endpoint|Communication connection failure"
)
_limits: dict[str, dict[str, int]] = {}


def ask(*command: str) -> tuple[bool, str]:
    """Whether the command succeeded, and what it printed."""
    if shutil.which(command[0]) is None:
        return False, f"{command[0]} is not on PATH"
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=ANSWER_SECONDS)
    except subprocess.TimeoutExpired:
        return False, f"{command[0]} did not answer in {ANSWER_SECONDS} s"
    return answer.returncode == 0, (answer.stdout + answer.stderr).strip()


def is_passing(refusal: str) -> bool:
    """Whether the same submission will work later: the queue is full or the controller away."""
    return _PASSING.search(refusal) is not None


def within_partition(sbatch: list[str]) -> list[str]:
    """The command with its minutes and memory cut to what the partition allows."""
    fitted = list(sbatch)
    partition = sbatch[sbatch.index("-p") + 1] if "-p" in sbatch else ""
    for option, most in partition_limits(partition).items():
        if option in sbatch and sbatch[position := sbatch.index(option) + 1].isdecimal():
            fitted[position] = str(min(int(sbatch[position]), most))
    return fitted


def partition_limits(partition: str) -> dict[str, int]:
    """By sbatch's option: minutes, and MB of the largest node. "" is the default partition."""
    if partition not in _limits:
        answered, text = ask("sinfo", "--noheader", "--all", "--exact", "--format=%P|%l|%m")
        rows = [line.split("|") for line in text.splitlines() if answered and line.count("|") == 2]
        wanted = partition.split(",")
        rows = [r for r in rows if (r[0].rstrip("*") in wanted if partition else r[0][-1] == "*")]
        if not rows:
            return {}
        minutes = [_minutes(time) for _, time, _ in rows]
        _limits[partition] = {"--mem": max(int(memory.rstrip("+")) for _, _, memory in rows)}
        _limits[partition] |= {"-t": max(minutes)} if all(minutes) else {}
    return _limits[partition]


def _minutes(time: str) -> int:
    """Of [days-][hours:]minutes:seconds; 0 for no limit."""
    found = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", time)
    days, hours, minutes = map(int, found.groups("0")) if found else (0, 0, 0)
    return (24 * days + hours) * 60 + minutes
