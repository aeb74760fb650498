# Importing pyplot here builds its font cache, whose notice would fail a notebook.
import matplotlib.pyplot as plt
import pytest

# Collected on its own, the module `stability` would otherwise replace the function.
import coactlib  # noqa: F401

pytest_plugins = ["tools.nbval_plugin"]
# tests/book/test_assignments.py grades these
collect_ignore = ["book/assignments", "tests/book/released_masters"]

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
