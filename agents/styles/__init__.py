"""Styles of rule-based play: company to train against, to be told apart by a search, and to be tested on."""
