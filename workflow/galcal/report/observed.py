"""A data set as tables and figures know it."""

from typing import Any

import numpy as np
import pandas as pd

from galcal.campaign.products import panel_of
from galcal.problem.data.observed import Observation


def observed_columns(name: str, data: Observation) -> pd.DataFrame:
    """`limit` is 1 for an upper limit and -1 for a lower one."""
    ends = {"observed_low": data.low or np.nan, "observed_high": data.high or np.nan}
    points = {"dataset": name, "x": data.x, "observed": data.y}
    return pd.DataFrame(points | ends | {"limit": data.sides()})


def described(name: str, data: Observation) -> dict[str, Any]:
    """Its entry in the summary."""
    shown = {"statistic", "label", "caveat", "x", "differential", "flux_limit"}
    unnamed = data.model_copy(update={"name": "", "entry": ""})
    drawing = {
        "axes": data.axes(),
        "panel": panel_of(data),
        "shared_title": unnamed.axes()["title"],
    }
    return {"name": name} | data.model_dump(include=shown) | {"scale": data.scale} | drawing
