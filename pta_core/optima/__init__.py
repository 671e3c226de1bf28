"""Optima and ranges under the second law: in PTA's ellipsoid (PMO), and in TMFA's box."""
