"""The parts of `Study`, by what they are for."""
