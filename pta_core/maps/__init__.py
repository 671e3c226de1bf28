"""Where to draw reactions and metabolites: central carbon, a neighbourhood, or an Escher map."""
