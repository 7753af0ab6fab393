"""What is asked: parameters and priors, data sets, statistics, objective and likelihood."""
