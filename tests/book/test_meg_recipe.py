"""Section 14.7's recipe, run as printed, on FIF files of simulated magnetometers."""

import ast
from types import SimpleNamespace

import mne
import numpy as np
import pytest
from scipy import signal

from tools import pages

CHAPTER = pages.BOOK / "14-brain-rhythms.ipynb"
FROM_THE_CHAPTER = {
    "RATE",
    "band_pass",
    "separate",
    "choose_pair",
    "make_views",
    "method",
}
FILE_RATE = 500
SECONDS = {"first_run_raw.fif": 240, "second_run_raw.fif": 180}
N_SOURCES = 20
COUPLED_HERTZ = (10, 20)
BROKEN = "MEG 0111"

# The chapter explains both warnings: a cosine and a sine tie, and loud bursts look
# like glitches.
pytestmark = [
    pytest.mark.filterwarnings("ignore:Components .* too near to Gaussian"),
    pytest.mark.filterwarnings("ignore:Outliers in view"),
]


def is_needed(statement):
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0]) in FROM_THE_CHAPTER
    if isinstance(statement, ast.FunctionDef):
        return statement.name in FROM_THE_CHAPTER
    return isinstance(statement, ast.Import | ast.ImportFrom)


def run_recipe():
    """Run the chapter's definitions and then the recipe. Return what they made."""
    cells = [c.source for c in pages.read(CHAPTER).cells if c.cell_type == "code"]
    definitions = filter(is_needed, ast.parse("\n".join(cells)).body)
    section = pages.prose(CHAPTER).split("\n## 14.7 ")[1].split("\n## ")[0]
    [recipe] = pages.PYTHON.findall(section)
    names = {}
    exec("\n".join([*map(ast.unparse, definitions), recipe]), names)
    return SimpleNamespace(**names)


def fields(info, rng):
    """Return each dipole's field at the sensors, in a spherical head."""
    outward = rng.normal(size=(N_SOURCES, 3))
    outward[:, 2] = abs(outward[:, 2])
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    along = np.cross(outward, rng.normal(size=outward.shape))  # MEG sees only these
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    ones = np.ones(N_SOURCES)
    dipoles = mne.Dipole(np.arange(N_SOURCES), 0.07 * outward, ones, along, ones)
    head = mne.make_sphere_model(r0=(0, 0, 0), head_radius=None)
    return mne.make_forward_dipole(dipoles, head, info)[0]["sol"]["data"]


def rhythms(seconds, hertz, shared, rng):
    """Return rhythms with unrelated phases. The first two share part of an envelope."""
    times, knots = (
        np.arange(seconds * FILE_RATE) / FILE_RATE,
        np.arange(0, seconds, 0.5),
    )
    levels = rng.normal(size=(N_SOURCES + 1, len(knots)))
    levels[:2] = np.sqrt(shared) * levels[-1] + np.sqrt(1 - shared) * levels[:2]
    sources = []
    for f, level in zip(hertz, levels[:-1], strict=True):
        band = signal.butter(2, (f - 1, f + 1), "bandpass", fs=FILE_RATE, output="sos")
        carrier = signal.sosfilt(band, rng.normal(size=len(times)))
        sources.append(np.interp(times, knots, np.exp(0.8 * level)) * carrier)
    return np.array(sources) / np.std(sources, axis=1, keepdims=True)


def record(shared, seed):
    """Save two runs as a scanner would, and return the magnetometers' true fields."""
    rng = np.random.default_rng(seed)
    sensors = mne.channels.read_meg_canonical_info("neuromag")
    info = mne.create_info(sensors.ch_names, FILE_RATE, sensors.get_channel_types())
    for ours, theirs in zip(info["chs"], sensors["chs"], strict=True):
        ours.update(loc=theirs["loc"], coil_type=theirs["coil_type"])
    info["dev_head_t"] = mne.transforms.Transform("meg", "head")
    A = 1e-8 * fields(info, rng)  # dipoles of 10 nAm
    info["bads"] = [BROKEN]
    hertz = [*COUPLED_HERTZ, *rng.uniform(9, 25, N_SOURCES - 2)]
    noise = np.where(np.array(info.get_channel_types()) == "mag", 2e-14, 5e-13)
    noise[info.ch_names.index(BROKEN)] = 1e-10
    for name, seconds in SECONDS.items():
        data = A @ rhythms(seconds, hertz, shared, rng)
        data += noise[:, None] * rng.normal(size=data.shape)
        mne.io.RawArray(data, info).save(name)
    return A[mne.pick_types(info, meg="mag")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_finds_the_coupled_dipoles_and_their_kind_of_coupling():
    A = record(shared=0.5, seed=0)
    study = run_recipe()

    assert study.train.shape[1] == len(A) == 101  # no gradiometer, no broken sensor
    found = study.ica.mixing_[:, study.pair]
    likeness = abs(np.corrcoef(A[:, :2].T, found.T)[:2, 2:])
    assert likeness.max(axis=1).min() > 0.99
    assert study.result.pvalue_component[0] < 0.01
    assert study.result.energy_correlation[0, 0, 1] > 0.1
    assert abs(study.result.correlation[0, 0, 1]) < 0.1


def test_it_finds_no_coupling_in_these_unrelated_dipoles():
    # Not so in every simulation: leakage can raise a false alarm (Section 14.6).
    record(shared=0, seed=0)
    assert run_recipe().result.pvalue_component.min() > 0.05
