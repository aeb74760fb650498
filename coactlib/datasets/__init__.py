"""Data to learn from: a generator with known truth, and real recordings."""

from coactlib.datasets._generate import Mixture, make_coactivated
from coactlib.datasets._load import (
    EEG,
    ExchangeRates,
    LightCurves,
    Motion,
    Neurons,
    Room,
    Speech,
    Video,
    load_eeg,
    load_exchange_rates,
    load_light_curves,
    load_motion,
    load_neurons,
    load_room,
    load_speech,
    load_video,
)
from coactlib.datasets._sample import signal_windows, video_patches

__all__ = [
    "EEG",
    "ExchangeRates",
    "LightCurves",
    "Mixture",
    "Motion",
    "Neurons",
    "Room",
    "Speech",
    "Video",
    "load_eeg",
    "load_exchange_rates",
    "load_light_curves",
    "load_motion",
    "load_neurons",
    "load_room",
    "load_speech",
    "load_video",
    "make_coactivated",
    "signal_windows",
    "video_patches",
]
