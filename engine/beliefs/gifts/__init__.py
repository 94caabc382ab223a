"""Sampling when cards have changed hands unseen (`stuck=ask`). docs/beliefs.md has the method."""
