"""Observed data sets, from the study file to points in the units of their statistic."""
