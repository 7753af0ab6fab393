"""Likelihoods, samplers and the waves of runs that follow the posterior."""
