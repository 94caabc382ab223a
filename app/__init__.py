"""The command line and the table in the browser."""

if __name__ != "fantan.app":  # a second name for these modules would poison numba's cache
    raise ImportError("import this folder as fantan.app")
