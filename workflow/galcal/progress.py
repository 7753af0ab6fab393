"""Show how a campaign is going: a live bar, or else a line for each round."""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

REFRESH_SECONDS = 1.0
BUSY_SHARE = 0.05
"""Of the time, at most, is spent counting finished runs."""


@dataclass(frozen=True)
class News:
    """A round that is about to begin. Runs are parameter sets; a cheap one is part of one."""

    title: str
    done: float
    failed: int
    now: float
    later: float
    best: str
    remark: str
    count: Callable[[], tuple[float, int]]
    """How many of `now` have ended, and how many of those failed."""

    def __str__(self) -> str:
        parts = [
            f"{self.done:.0f} runs done",
            f"{self.failed} failed",
            f"{self.now:.0f} to run now",
        ]
        parts += [f"at most {self.later:.0f} later"] if self.later else []
        return f"{self.title}: {', '.join(parts)}{self.best}."


class Progress:
    def __init__(self, *, live: bool) -> None:
        self._live, self._stop = live, threading.Event()
        self._bar: Any = None
        self._news: News | None = None
        self._start = time.monotonic(), 0.0

    def show(self, news: News) -> None:
        if self._news is None:
            self._start = time.monotonic(), news.done
        self._news = news
        if news.remark:
            self.write(f"galcal: {news.remark}")
        if not self._live:
            self.write(f"galcal: {news} {self._time_left(news, 0)}".strip())
        elif self._bar is None:
            from tqdm import tqdm

            layout = "{desc} {bar} {postfix[0]}"
            self._bar = tqdm(
                total=1, bar_format=layout, postfix=[""], dynamic_ncols=True, leave=False
            )
            threading.Thread(target=self._keep_fresh, daemon=True).start()

    def write(self, text: str) -> None:
        if self._bar is None:
            print(text, file=sys.stderr, flush=True)
        else:
            self._bar.write(text, file=sys.stderr)

    def close(self) -> None:
        self._stop.set()
        if self._bar is not None:
            self._bar.close()

    def _keep_fresh(self) -> None:
        pause = 0.0
        while not self._stop.wait(pause) and (news := self._news):
            began, (ended, failed) = time.monotonic(), news.count()
            self._bar.total, self._bar.n = (
                max(1, news.done + news.now + news.later),
                news.done + ended,
            )
            counts = f"{self._bar.n:.0f}/{self._bar.total:.0f} runs, {news.failed + failed} failed"
            self._bar.postfix[0] = f"{counts}{news.best}. {self._time_left(news, ended)}"
            self._bar.set_description_str(news.title)
            pause = max(REFRESH_SECONDS, (time.monotonic() - began) / BUSY_SHARE)

    def _time_left(self, news: News, ended: float) -> str:
        made, left = news.done + ended - self._start[1], news.now - ended + news.later
        if made <= 0 or left <= 0:
            return ""
        seconds = (time.monotonic() - self._start[0]) * left / made
        size, unit = next((s, u) for s, u in _UNITS if seconds >= 2 * s or s == 1)
        return f"About {seconds / size:.0f} {unit} of runs left."


_UNITS = ((86_400, "days"), (3600, "h"), (60, "min"), (1, "s"))
