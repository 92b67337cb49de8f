"""Occupants in context: a published light-switching curve, augmented by an experiment."""
