"""The shipped recordings are what the appendix on data says they are."""

from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose

from coactlib.datasets import (
    load_eeg,
    load_exchange_rates,
    load_light_curves,
    load_motion,
    load_neurons,
    load_room,
    load_speech,
    load_video,
    video_patches,
)


def variance_kept(X, k):
    variances = np.linalg.eigvalsh(np.cov(X.T))
    return variances[-k:].sum() / variances.sum()


def test_video():
    video = load_video()
    assert video.frames.shape == (280, 90, 160)
    assert (video.frames.dtype, video.fps) == (np.uint8, 20)


def test_fifty_dimensions_keep_most_of_the_patches_variance():
    X = video_patches()[0]
    assert variance_kept(X, 50) == pytest.approx(0.977, abs=5e-4)
    without_mean = X - X.mean(axis=1, keepdims=True)
    assert variance_kept(without_mean, 50) == pytest.approx(0.945, abs=5e-4)


def test_eeg_is_in_microvolts_and_average_referenced():
    eeg = load_eeg()
    assert eeg.data.shape == (22625, 59)
    assert eeg.data.max() == pytest.approx(45)
    assert np.abs(eeg.data.mean(axis=1)).max() <= 0.01  # half a step of rounding
    seconds = {name: len(eeg.data[s]) / eeg.rate for name, s in eeg.segments.items()}
    assert seconds == {"rest": 59, "task": 122}


def test_eeg_segments_lack_full_rank():
    eeg = load_eeg()
    rounding = 0.02**2 / 12
    for name, rank in {"rest": 48, "task": 46}.items():
        variances = np.linalg.eigvalsh(np.cov(eeg.data[eeg.segments[name]].T))[::-1]
        assert variances[rank - 1] > 1000 * rounding
        assert_allclose(variances[rank:], rounding, rtol=0.1)


def test_eeg_positions_point_right_front_and_up():
    eeg = load_eeg()
    assert [eeg.channels[i] for i in eeg.positions.argmax(axis=0)[[0, 2]]] == [
        "T8",
        "Cz",
    ]
    assert eeg.channels[eeg.positions[:, 1].argmin()] == "Oz"
    assert_allclose(np.linalg.norm(eeg.positions, axis=1), 0.085, atol=1e-4)


def test_light_curves():
    curves = load_light_curves()
    assert (curves.flux.shape, curves.flux.dtype) == ((9800, 27), np.float64)
    assert (curves.flux <= 0).sum() == 1
    assert len(set(curves.source_row)) == 27


def test_speech_tracks_are_separate_and_equally_loud_at_their_peaks():
    speech = load_speech()
    assert (speech.data.shape, speech.rate) == ((56000, 3), 8000)
    assert_allclose(np.abs(speech.data).max(axis=0), 30000 / 32768)
    assert_allclose(np.corrcoef(speech.data.T), np.eye(3), atol=0.05)


def test_motion_is_sorted_by_person_sensor_sample_and_channel():
    motion = load_motion()
    assert (motion.data.shape, motion.rate) == ((4, 5, 7500, 6), 25)
    assert motion.channels == [f"{k} {axis}" for k in ("acc", "gyro") for axis in "xyz"]
    means = dict(
        zip(motion.sensors, motion.data.mean(axis=2).swapaxes(0, 1), strict=True)
    )
    for upright in ("torso", "right leg", "left leg"):
        gravity = np.linalg.norm(means[upright][:, :3], axis=1)
        assert_allclose(gravity, 9.81, rtol=0.11)
        assert_allclose(means[upright][:, 3:], 0, atol=0.15)  # no steady spin


def test_neurons_are_counts_less_the_mean_response():
    neurons = load_neurons()
    assert (neurons.v1.shape, neurons.v2.shape) == ((4000, 79), (4000, 31))
    assert neurons.trial.tolist() == [row // 10 for row in range(4000)]
    trials = np.hstack([neurons.v1, neurons.v2]).reshape(400, 10, -1)
    assert_allclose(trials.mean(axis=0), 0, atol=1e-12)
    steps = trials - trials[0]
    assert_allclose(steps, steps.round(), atol=1e-12)


def test_a_sound_is_louder_and_earlier_in_the_nearer_ear():
    room = load_room()
    assert (room.responses.shape, room.rate) == ((13, 2, 3130), load_speech().rate)
    assert room.azimuths.tolist() == list(range(-90, 91, 15))
    assert np.abs(room.responses).max() == 32767 / 32768
    aside = room.azimuths != 0
    nearer = (room.azimuths[aside] > 0).tolist()
    responses = np.abs(room.responses[aside])
    assert (responses**2).sum(axis=2).argmax(axis=1).tolist() == nearer
    assert responses.argmax(axis=2).argmin(axis=1).tolist() == nearer


def test_exchange_rates_are_units_for_one_euro_on_business_days():
    euro = load_exchange_rates()
    assert euro.rates.shape == (6913, 12) and (euro.rates > 0).all()
    assert euro.dates[[0, -1]].astype(str).tolist() == ["1999-01-04", "2025-12-31"]
    assert np.is_busday(euro.dates).all() and (euro.dates[1:] > euro.dates[:-1]).all()
    # The franc's largest move came on the day that its floor of 1.20 was given up.
    franc = euro.rates[:, euro.currencies.index("CHF")]
    day = np.diff(np.log(franc)).argmin() + 1
    assert str(euro.dates[day]) == "2015-01-15"
    assert franc[day - 1] == pytest.approx(1.2, abs=0.005)


def test_changing_a_result_does_not_change_the_next():
    load_video().frames[:] = 0
    assert load_video().frames.any()


def test_every_file_is_credited():
    folder = files("coactlib.datasets") / "data"
    credits = (folder / "CREDITS.md").read_text(encoding="utf-8")
    names = {file.name for file in folder.iterdir()} - {"CREDITS.md"}
    assert len(names) == 13
    assert [name for name in names if name not in credits] == []
