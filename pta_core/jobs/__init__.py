"""Analyses in background processes."""
