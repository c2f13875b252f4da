"""Putting questions to the store: reports, rules, explanations and the viewer."""
