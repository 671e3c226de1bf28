"""Elasticities of linlog models from incomplete data (Berthoumieux et al. 2011)."""
