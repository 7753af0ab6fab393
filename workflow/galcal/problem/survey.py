"""A survey to forecast."""

from pydantic import Field

from galcal.problem.data.dataset import Interval
from galcal.problem.data.observed import Observation
from galcal.settings import Settings


class Survey(Settings):
    flux_limit: float = Field(gt=0, description="Hα+[NII] flux in erg/s/cm^2.")
    z_range: Interval = Field(description="[low, high].")
    published: Interval | None = Field(None, description="Counts per deg^2 to show beside ours.")
    published_by: str = Field("published", description="Their source.")


def survey_counts(survey: Survey, fluxes: list[float]) -> Observation:
    """Stands in for data, to ask for a survey's counts above each flux."""
    return Observation(statistic="halpha_counts", x=fluxes, y=[], z_range=survey.z_range)
