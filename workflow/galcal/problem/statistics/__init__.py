"""From catalogues to histograms to observables."""
