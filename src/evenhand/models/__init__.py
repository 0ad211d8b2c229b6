"""Encoding, regression, the penalty, weights and folds, and what the estimators share."""
