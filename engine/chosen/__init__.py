"""Chosen deals: read from records, a PBN file or a list, and laid into states by kernels."""
