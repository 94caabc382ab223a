"""TOML presets for rules and for training."""

if __name__ != "fantan.configs":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.configs")
