"""Reinforcement learning on Stable-Baselines3. The only folder that imports torch."""

if __name__ != "fantan.training":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.training")
