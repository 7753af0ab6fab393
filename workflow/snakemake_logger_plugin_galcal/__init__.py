"""Snakemake's logger `galcal`: progress in place of job records. Snakemake finds it by name."""

import logging
import sys

from snakemake.logging import ColorizingTextHandler, DefaultFilter, DefaultFormatter
from snakemake.settings.enums import Quietness
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

# galcal's last lines say these better, or its own executor makes them untrue.
_SAID_LATER = (
    "Exiting because a job",
    "At least one job did not",
    "Job failed, going on",
    "Trying to restart",
    "No SLURM account",
    "No account was given",
    "Unable to guess",
    "Guessed SLURM",
    "MinJobAge",
)


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        from galcal.progress import Progress  # Every Snakemake imports this module, used or not.

        given = self.common_settings
        self._usual = ColorizingTextHandler(
            given.nocolor, sys.stdout if given.stdout else sys.stderr
        )
        self._usual.setFormatter(DefaultFormatter(given.quiet, given.show_failed_logs))
        self._usual.addFilter(
            DefaultFilter(
                given.quiet, given.debug_dag, given.verbose, given.dryrun, given.printshellcmds
            )
        )
        self._as_usual = given.dryrun or given.verbose or given.printshellcmds
        self._progress = Progress(
            live=sys.stderr.isatty() and Quietness.ALL not in (given.quiet or ())
        )
        self._held: list[logging.LogRecord] | None = []
        """What Snakemake said before it was known whether a campaign would run."""

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        if self._as_usual:
            self._usual.handle(record)
        elif news := getattr(record, "galcal", None):
            self._held = None
            self._progress.show(news)
        elif self._held is not None:
            self._held.append(record)
        elif record.levelno >= logging.WARNING and event != LogEvent.JOB_ERROR:
            if not any(words in record.getMessage() for words in _SAID_LATER):
                self._progress.write(self._usual.format(record))
        elif record.getMessage().startswith("Nothing to be done"):
            self._progress.write("Nothing to be done.")

    def close(self) -> None:
        self._progress.close()
        for record in self._held or ():
            self._usual.handle(record)
        self._held = None
        super().close()
