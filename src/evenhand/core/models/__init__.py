"""Logistic regression, and the ways that training can be steered."""
