"""Standard energies, priors, the thermodynamic space and its mode."""
