"""The rules, compiled once, and the games, views and records built on them."""

if __name__ != "fantan.engine":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.engine")
