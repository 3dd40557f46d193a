"""Estimators, all on the one search layer and its tie rule."""
