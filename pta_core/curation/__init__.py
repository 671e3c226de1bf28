"""Cycles, conflicts, anomalies and the changes that resolve them."""
