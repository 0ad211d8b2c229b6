"""Mitigations as scikit-learn estimators."""
