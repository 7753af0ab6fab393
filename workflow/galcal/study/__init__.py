"""The study file: parameters, data sets, variants and their validation."""
