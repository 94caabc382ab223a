"""Players: baselines, search, trained policies and outside bots. None needs torch."""

if __name__ != "fantan.agents":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.agents")
