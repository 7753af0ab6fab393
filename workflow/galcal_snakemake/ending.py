"""The last lines of an invocation: the answer, or the cause of a failure. They are never quiet."""

import atexit
import logging
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

if TYPE_CHECKING:
    from galcal.campaign.campaign import Campaign

MOST_SHOWN = 3
FULL_DISK_BYTES = 1_000_000


def say(text: str) -> None:
    print(f"galcal: {text}", file=sys.stderr)


class Ending(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.campaign: Campaign | None = None
        """Set once a real run has begun."""
        self.refusal = ""
        self._failed: dict[object, tuple[str, list[str], str]] = {}
        logger.addHandler(self)
        atexit.register(self._say)

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        if fields.get("event") == LogEvent.JOB_ERROR:
            self._failed[fields["jobid"]] = fields["rule_name"], fields["log"], fields["rule_msg"]
        elif fields.get("event") == LogEvent.JOB_FINISHED:
            self._failed.pop(fields["job_id"], None)

    def _say(self) -> None:
        if self.refusal:
            say(self.refusal)
        elif self.campaign and self._failed:
            say(self._failure(self.campaign))
        elif self.campaign:
            from galcal.report.closing import closing_words

            say(closing_words(self.campaign))

    def _failure(self, campaign: "Campaign") -> str:
        from galcal.campaign.status import describe_point, interrupted, standing_of

        causes: dict[str, tuple[str, str]] = {}
        for rule, logs, message in self._failed.values():
            log = logs[0].split(" (")[0] if logs else ""
            causes.setdefault(_cause(Path(log), message), (rule, log))
        count = len(self._failed)
        lines = [f"{count} job{'s' * (count > 1)} failed. No finished run is lost."]
        for cause, (rule, log) in list(causes.items())[:MOST_SHOWN]:
            lines += [f"  {rule}: {cause}", f"    log: {log}"]
        lines.append("  Mend the cause, then run the same command again: it goes on from here.")
        with suppress(Exception):
            if cut_off := interrupted(standing_of(campaign.setup)):
                lines.append(f"  Cut off: the run at {describe_point(cut_off[0][0])}.")
                lines.append("  If that never ends, `galcal skip` goes on without it.")
        return "\n".join(lines)


def _cause(log: Path, message: str | None) -> str:
    with suppress(OSError):
        text = log.read_text(errors="replace").strip()
        if "galcal: " in text:
            return text.rpartition("galcal: ")[2]
        if shutil.disk_usage(log.parent).free < FULL_DISK_BYTES:
            return "No space left on the disk."
        if "Traceback" in text:
            return text.splitlines()[-1]
    return (message or "It was killed or cancelled.").partition("For further error")[0].strip()
