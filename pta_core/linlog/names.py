"""The methods, verdicts and tables by name. It imports nothing, so `--help` can use it."""

METHODS = {
    "joint": "Joint model",
    "em": "EM",
    "maxll": "MaxLL",
    "mi": "Multiple imputation",
    "rg": "Regression",
}
VERDICTS = ("unidentifiable", "uncertain", "expected", "opposite")  # in the paper's order
NEEDED_TABLES = {
    "fluxes": "Fluxes: one row for each condition.",
    "metabolites": "Concentrations: one row for each condition. Leave gaps empty.",
    "enzymes": "Enzyme levels: one row for each condition.",
}
TABLES = NEEDED_TABLES | {
    "conditions": "A table of condition,batch,knockout.",
    "flux_replicates": "Fluxes: one row for each replicate of one condition.",
    "metabolite_replicates": "Concentrations: one row for each replicate of one condition.",
    "enzyme_sd": "The standard deviation of each enzyme level.",
}
