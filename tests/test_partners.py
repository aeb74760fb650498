"""Partners of every shape, and the densities that cannot describe them."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from benchmarks.problems import is_right
from coactlib import CoactivatedICA, DataWarning
from coactlib.datasets import make_coactivated
from tests.test_regimes import assert_nearly_always, mixed

SIZE = 5000, 4


def under(floor, carrier):
    return lambda a, rng: np.sqrt(floor + a**2) * carrier(rng)


PARTNERS = {
    **{
        f"power, noise {noise}": lambda a, rng, s=noise: (
            a**2 + s * rng.normal(size=SIZE)
        )
        for noise in (0.2, 0.5, 1.0)
    },
    "light": under(2, lambda rng: rng.uniform(-1, 1, SIZE)),
    "sparse": under(0.2, lambda rng: (rng.random(SIZE) < 0.1) * rng.normal(size=SIZE)),
    "skewed": under(0.2, lambda rng: rng.exponential(size=SIZE)),
}


def standard(sources):
    return [(S - S.mean(axis=0)) / S.std(axis=0) for S in sources]


@pytest.mark.parametrize("partner", PARTNERS.values(), ids=PARTNERS)
def test_gaussian_sources_are_found_through_their_partners(partner):
    def trial(seed, rng):
        a = rng.normal(size=SIZE)
        truth = mixed(standard([a, partner(a, rng)]), rng)
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
def test_sources_that_look_gaussian_are_found_through_their_envelope():
    def trial(seed, rng):
        envelope = np.exp(0.37 * rng.normal(size=SIZE))
        truth = mixed(standard(envelope * rng.uniform(-1, 1, (2, *SIZE))), rng)
        return is_right(CoactivatedICA().fit(truth.views).components_, truth)

    assert_nearly_always(trial)


@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
def test_three_faint_groups_among_private_sources():
    right = 0
    for seed in range(20):
        truth = make_coactivated(
            n_components=3, widths=10, sources="student", nu=20, random_state=seed
        )
        right += is_right(CoactivatedICA(3).fit(truth.views).components_, truth, 3)
    assert right >= 14


@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
def test_groups_too_faint_for_a_thinned_sample_are_found_in_all_its_rows():
    right = 0
    for seed in range(30):  # rounding decides a few of them
        truth = make_coactivated(
            60_000,
            n_components=3,
            widths=10,
            sources="student",
            nu=50,
            random_state=seed,
        )
        right += is_right(CoactivatedICA(3).fit(truth.views).components_, truth, 3)
    assert right >= 18


def test_wide_views_return_their_strongest_pairs_beside_a_narrow_stranger():
    def trial(seed, rng):
        rho = [0.8, 0.7, 0.3, 0.2]
        wide = make_coactivated(
            5000, n_views=2, sources="student", correlations=rho, random_state=seed
        )
        model = CoactivatedICA().fit([*wide.views, rng.laplace(size=(5000, 2))])
        return np.allclose(model.correlations_[:, 0, 1], rho[:2], atol=0.06)

    assert_nearly_always(trial)


def test_sqrt_ends_where_the_gradient_of_equation_8_vanishes():
    """Even if some sources are light-tailed or skewed."""
    rng = np.random.default_rng(0)
    toy = make_coactivated(sources=["paper", "paper", "uniform", "student"])
    views = [(S + 0.3 * abs(S)) @ rng.normal(size=(4, 4)) for S in toy.sources]
    with pytest.warns(DataWarning, match="density='sqrt' describes"):
        y = np.array(CoactivatedICA(density="sqrt").fit_transform(views))
    cross = (y / np.sqrt(0.1 + (y**2).sum(axis=0))).mT @ y / 10_000
    assert abs(cross - cross.mT).max() < 1e-5


@pytest.mark.filterwarnings("ignore:.*arbitrary:coactlib.DataWarning")
@pytest.mark.parametrize("density", ["student", "sqrt"])
@pytest.mark.parametrize(
    "draw",
    [lambda rng: rng.uniform(size=SIZE), lambda rng: rng.poisson(1, SIZE)],
    ids=["light", "skewed"],
)
def test_the_papers_densities_warn_of_other_shapes(density, draw):
    rng = np.random.default_rng(0)
    views = [draw(rng) @ ortho_group.rvs(4, random_state=rng) for _ in range(2)]
    with pytest.warns(DataWarning, match=f"'{density}' describes heavy.*'auto'"):
        CoactivatedICA(density=density).fit(views)


def test_sqrt_warns_that_it_cannot_use_correlations():
    toy = make_coactivated(sources="gaussian", correlations=[0.9, 0.7, 0.5, 0.3])
    with pytest.warns(DataWarning, match="merely correlated"):
        CoactivatedICA(density="sqrt").fit(toy.views)


def test_student_warns_if_silence_distorts_its_correlations():
    rng = np.random.default_rng(0)
    spikes = (rng.random((2, *SIZE)) < 0.02) * rng.normal(size=(2, *SIZE))
    with pytest.warns(DataWarning, match="mostly silent"):
        CoactivatedICA(density="student").fit(list(spikes))
