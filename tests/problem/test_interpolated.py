"""Finished curves at the points of the data, and never from another redshift."""

import numpy as np
import pytest

from galcal.errors import InputError, MissingCurve, ModelFailure
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import imported_measure, measure_of


def data_of(x=(0.5,), statistic=None, **keys):
    return Observation(statistic=statistic, x=x, y=[1] * len(x), **{"entry": "a"} | keys)


def at_points(curve, x, **keys):
    return measure_of(data_of(x, **keys), [0.0], None)({0.0: {"a": np.array(curve, float)}})[0]


def flat(y):
    return np.array([[0, 1], [y, y]], float)


def test_curves_are_interpolated_in_log_y():
    curve = [[0, 1, 2], [1, 100, 0]]
    assert at_points(curve, [0.5, 1, 1.5, 2]) == pytest.approx([10, 100, 50, 0])
    assert at_points(curve, [1.25, 1.75], limit=[1, 1]) == pytest.approx([75, 0])
    assert at_points([[0, 1, 100], [5, 1, 1e4]], [10], log_x=True) == pytest.approx([100])
    with pytest.raises(ModelFailure, match="outside what the model covers, 0 to 2"):
        at_points(curve, [2.1])


def test_only_linear_data_take_a_negative_curve():
    curve = [[0, 1, 2], [-3, 1, 9]]
    assert at_points(curve, [0.5, 1.5], linear=True) == pytest.approx([-1, 5])
    with pytest.raises(ModelFailure, match=r"negative at x = 0.*not its logarithm"):
        at_points(curve, [1.5])


def test_a_curve_is_averaged_over_each_bin():
    x, bins = np.linspace(0, 4, 9), {"x_edges": [(0, 1), (1, 4)]}
    expected = [1 - np.exp(-1), (np.exp(-1) - np.exp(-4)) / 3]
    assert at_points([x, np.exp(-x)], [0.5, 2.5], **bins) == pytest.approx(expected)
    assert at_points([[0.5, 2.5], [7, 3]], [0.5, 2.5], **bins) == pytest.approx([7, 3])
    with pytest.raises(ModelFailure, match="span x = 0 to 4"):
        at_points([x[1:], x[1:]], [0.5, 2.5], **bins)


def test_data_meet_only_the_curve_of_their_own_redshift():
    data = data_of(redshift=2)
    for snapshots in ([0.0], [0.0, 6.0], [1.9, 2.1]):
        with pytest.raises(InputError, match="Add 2 to `snapshots`"):
            measure_of(data, snapshots, None)
    measure = measure_of(data, [0.0, 2.002], None)
    assert measure.redshifts == {2.002}
    assert measure({0.0: {"a": flat(1)}, 2.002: {"a": flat(5)}})[0] == pytest.approx([5])
    with pytest.raises(MissingCurve, match=r"at z = 2\.002"):
        measure({0.0: {"a": flat(1)}, 2.002: {"b": flat(5)}})
    sliced = data_of(redshift=3.5, z_range=(3, 4))
    assert measure_of(sliced, [3.0, 3.4], None).redshifts == {3.4}
    with pytest.raises(InputError, match=r"Add 3\.5"):
        measure_of(sliced, [3.0, 4.0], None)


def test_data_with_no_redshift_take_the_only_curve_there_is():
    measure = measure_of(data_of(undated=True), [1.0, 2.0], None)
    assert measure({1.0: {}, 2.0: {"a": flat(5)}})[0] == pytest.approx([5])
    with pytest.raises(ModelFailure, match="choose one with `redshift`"):
        measure({1.0: {"a": flat(1)}, 2.0: {"a": flat(5)}})


def test_slices_of_counts_never_share_a_curve():
    measure = measure_of(data_of(undated=True, name="a_z1-2"), [0.0], None)
    with pytest.raises(MissingCurve, match="a_z1-2"):
        measure({0.0: {"a": flat(1)}})


def test_imported_curves_are_told_apart_by_name_alone():
    run = {0.0: {"a": flat(1), "a_z4": flat(4), "uv_lf": flat(9)}}
    keys = {"statistic": "uv_lf", "redshift": 4}
    assert imported_measure(data_of(name="a", **keys))(run)[0] == pytest.approx([1])
    assert imported_measure(data_of(name="a_z4", **keys))(run)[0] == pytest.approx([4])
    with pytest.raises(MissingCurve, match="a_z5"):
        imported_measure(data_of(name="a_z5", **keys))(run)
