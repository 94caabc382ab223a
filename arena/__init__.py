"""Matches, tournaments, their statistics and their reports."""

if __name__ != "fantan.arena":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.arena")
