"""A statistic that the study file defines from a catalogue's columns."""

from galcal.settings import Settings


class DefinedStatistic(Settings):
    pass
