"""PettingZoo, Gymnasium, batch and OpenSpiel adapters over the engine."""

if __name__ != "fantan.envs":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.envs")
