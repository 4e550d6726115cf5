"""Estimators turn a patch's difference from its reference into a correction."""
