"""From a forecast to a review: budgets, what a change touches, warnings, marks, coverage and the hook."""
