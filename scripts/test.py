"""Runs the tests. Arguments go to pytest."""

import os
import sys

from install import PYTHON, become, install
from node_packages import install_node_packages

if __name__ == "__main__":
    install("dev")
    install_node_packages()
    # The tests' own text is UTF-8. tests/test_platforms.py checks that fantan does not lean on that.
    os.environ.update(OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1", PYTHONUTF8="1")
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])  # for cmd:python3 bots
    become([PYTHON, "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4", *sys.argv[1:]])
