"""From catalogues to histograms to observables, and the objective."""
