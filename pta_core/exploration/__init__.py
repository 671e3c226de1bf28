"""What draws can tell: marginal modes, what to measure next, and comparisons."""
