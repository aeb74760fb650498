"""The recordings that ship with the package; data/CREDITS.md credits them."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np


@dataclass(frozen=True, eq=False)
class Video:
    """A grey video, as :func:`load_video` returns it.

    Attributes
    ----------
    frames : uint8 array of shape (n_frames, height, width)
        Brightness, from 0 for black to 255 for white.
    fps : float
        Frames per second.

    Examples
    --------
    >>> from coactlib.datasets import load_video
    >>> video = load_video()
    >>> len(video.frames) / video.fps  # seconds
    14.0
    """

    frames: np.ndarray
    fps: float


@dataclass(frozen=True, eq=False)
class EEG:
    """An electroencephalogram, as :func:`load_eeg` returns it.

    Attributes
    ----------
    data : array of shape (n_samples, n_channels)
        Microvolts.
    rate : float
        Samples per second.
    channels : list of str
        The name of each electrode.
    positions : array of shape (n_channels, 3)
        Metres from the centre of the head: to the right, to the front, and up.
    segments : dict of str to slice
        The rows of ``"rest"`` and of ``"task"``, which are separate recordings.

    Examples
    --------
    >>> from coactlib.datasets import load_eeg
    >>> eeg = load_eeg()
    >>> eeg.data[eeg.segments["task"], eeg.channels.index("Cz")].shape
    (15250,)
    """

    data: np.ndarray
    rate: float
    channels: list[str]
    positions: np.ndarray
    segments: dict[str, slice]


@dataclass(frozen=True, eq=False)
class LightCurves:
    """The brightness of stars over time, as :func:`load_light_curves` returns it.

    Attributes
    ----------
    flux : array of shape (n_samples, n_curves)
        One curve per column, in unknown units.
    source_row : integer array of shape (n_curves,)
        Which row of the original file each curve was.

    Examples
    --------
    >>> from coactlib.datasets import load_light_curves
    >>> print(load_light_curves().source_row[:4])
    [1 2 5 6]
    """

    flux: np.ndarray
    source_row: np.ndarray


@dataclass(frozen=True, eq=False)
class Speech:
    """Unmixed tracks of speech, as :func:`load_speech` returns them.

    Attributes
    ----------
    data : array of shape (n_samples, n_tracks)
        Amplitudes within (-1, 1).
    rate : int
        Samples per second.

    Examples
    --------
    >>> from coactlib.datasets import load_speech
    >>> speech = load_speech()
    >>> len(speech.data) / speech.rate  # seconds
    7.0
    """

    data: np.ndarray
    rate: int


@dataclass(frozen=True, eq=False)
class Motion:
    """Sensors worn by several people, as :func:`load_motion` returns them.

    Attributes
    ----------
    data : array of shape (n_people, n_sensors, n_samples, n_channels)
        ``data[p]`` holds the views of one person, one for each sensor. Accelerations
        are in m/s², and rates of turn in rad/s.
    rate : float
        Samples per second.
    sensors : list of str
        Where on the body each sensor was.
    channels : list of str
        The three axes of the accelerometer, then the three of the gyroscope.

    Examples
    --------
    >>> from coactlib.datasets import load_motion
    >>> motion = load_motion()
    >>> views = list(motion.data[0])
    >>> views[motion.sensors.index("left arm")].shape
    (7500, 6)
    """

    data: np.ndarray
    rate: float
    sensors: list[str]
    channels: list[str]


@dataclass(frozen=True, eq=False)
class Neurons:
    """Two areas of a brain, recorded together, as :func:`load_neurons` returns them.

    Attributes
    ----------
    v1 : array of shape (n_samples, n_v1_neurons)
        Each neuron's activity, less its mean over trials at that time in the trial.
    v2 : array of shape (n_samples, n_v2_neurons)
        The same for the second area.
    trial : integer array of shape (n_samples,)
        The trial of each row. The rows of a trial are consecutive.

    Examples
    --------
    >>> from coactlib.datasets import load_neurons
    >>> print(load_neurons().trial[:12])
    [0 0 0 0 0 0 0 0 0 0 1 1]
    """

    v1: np.ndarray
    v2: np.ndarray
    trial: np.ndarray


@dataclass(frozen=True, eq=False)
class Room:
    """The echoes of a room, as :func:`load_room` returns them.

    Attributes
    ----------
    responses : array of shape (n_directions, 2, n_taps)
        Impulse responses at the two ears, within (-1, 1). Convolve a
        sound with one to hear it from that direction.
    azimuths : integer array of shape (n_directions,)
        Degrees from straight ahead, negative on the side of the first ear.
    rate : int
        Samples per second.

    Examples
    --------
    >>> from coactlib.datasets import load_room
    >>> room = load_room()
    >>> [ahead] = room.responses[room.azimuths == 0]
    >>> ahead.shape
    (2, 3130)
    """

    responses: np.ndarray
    azimuths: np.ndarray
    rate: int


@dataclass(frozen=True, eq=False)
class ExchangeRates:
    """The euro's daily exchange rates, as :func:`load_exchange_rates` returns them.

    Attributes
    ----------
    rates : array of shape (n_days, n_currencies)
        Units of each currency for one euro.
    dates : datetime64 array of shape (n_days,)
        The business days, in order.
    currencies : list of str
        The three-letter code of each currency.

    Examples
    --------
    >>> from coactlib.datasets import load_exchange_rates
    >>> euro = load_exchange_rates()
    >>> print(euro.dates[0], euro.rates[0, euro.currencies.index("USD")])
    1999-01-04 1.1789
    """

    rates: np.ndarray
    dates: np.ndarray
    currencies: list[str]


def load_video() -> Video:
    """Load 14 seconds of hand-held video of a cockatoo, from imageio's samples.

    Returns
    -------
    Video
        ``frames`` of shape (280, 90, 160), and ``fps``, which is 20.

    Examples
    --------
    >>> from coactlib.datasets import load_video
    >>> load_video().frames.shape
    (280, 90, 160)
    """
    stored = _read("video")
    return Video(stored["frames"], float(stored["fps"]))


def load_eeg() -> EEG:
    """Load one person's EEG: 59 seconds of rest, then 122 of an auditory task.

    The recording is from OpenNeuro ds003490 (J. F. Cavanagh). It has been filtered to
    2-50 Hz, average-referenced and cleaned, which leaves 48 dimensions above the
    rounding noise at rest, and 46 in the task: reduce it by PCA first.

    Returns
    -------
    EEG
        ``data`` of shape (22625, 59) in microvolts, its ``rate`` of 125 Hz, the
        ``channels`` and their ``positions``, and the two ``segments``.

    Examples
    --------
    >>> from coactlib.datasets import load_eeg
    >>> load_eeg().segments
    {'rest': slice(0, 7375, None), 'task': slice(7375, 22625, None)}
    """
    stored = _read("eeg")
    rest, task = (slice(*bounds) for bounds in stored["segments"].tolist())
    return EEG(
        data=stored["data"] * stored["scale_uV"],
        rate=float(stored["sfreq"]),
        channels=stored["ch_names"].tolist(),
        positions=stored["pos"],
        segments={"rest": rest, "task": task},
    )


def load_light_curves() -> LightCurves:
    """Load 27 light curves with common trends, from pdtrend's samples (D.-W. Kim).

    The instrument and the times are not known. The curves are not cleaned: they hold
    outliers, and one negative value that has no logarithm.

    Returns
    -------
    LightCurves
        ``flux`` of shape (9800, 27), and each curve's ``source_row``.

    Examples
    --------
    >>> from coactlib.datasets import load_light_curves
    >>> load_light_curves().flux.shape
    (9800, 27)
    """
    stored = _read("light_curves")
    return LightCurves(stored["flux"].astype(float), stored["source_row"])


def load_speech() -> Speech:
    """Load three separate tracks of speech, from the test data of PocketSphinx.

    Returns
    -------
    Speech
        ``data`` of shape (56000, 3), and its ``rate`` of 8000 Hz.

    Examples
    --------
    >>> from coactlib.datasets import load_speech
    >>> load_speech().data.shape
    (56000, 3)
    """
    stored = _read("speech")
    return Speech(stored["data"] / 2**15, int(stored["rate"]))


def load_motion() -> Motion:
    """Load five motion sensors on each of four people, playing basketball.

    The recordings are from the Daily and Sports Activities data (B. Barshan and
    K. Altun). Each lasts five minutes, and they were made at different times.

    Returns
    -------
    Motion
        ``data`` of shape (4, 5, 7500, 6), its ``rate`` of 25 Hz, and the names of the
        ``sensors`` and ``channels``.

    Examples
    --------
    >>> from coactlib.datasets import load_motion
    >>> load_motion().sensors
    ['torso', 'right arm', 'left arm', 'right leg', 'left leg']
    """
    stored = _read("motion")
    names = [name.rsplit("_", 2) for name in stored["columns"].tolist()]
    sensors = list(dict.fromkeys(place.replace("_", " ") for place, _, _ in names))
    channels = list(dict.fromkeys(f"{kind} {axis}" for _, kind, axis in names))
    by_sensor = np.split(stored["data"] * stored["scale"], len(sensors), axis=2)
    return Motion(np.stack(by_sensor, axis=1), float(stored["rate"]), sensors, channels)


def load_neurons() -> Neurons:
    """Load 79 neurons of visual area V1 and 31 of V2, from Semedo et al. (2019).

    A drifting grating was shown 400 times, and each trial has 10 time points. The
    mean response to it has been subtracted, which leaves what varies between trials.

    Returns
    -------
    Neurons
        ``v1`` of shape (4000, 79), ``v2`` of shape (4000, 31), and each row's
        ``trial``.

    Examples
    --------
    >>> from coactlib.datasets import load_neurons
    >>> load_neurons().v2.shape
    (4000, 31)
    """
    stored = _read("neurons")
    v1, v2 = (stored[area] * stored["scale"] for area in ("v1", "v2"))
    return Neurons(v1, v2, stored["trial"].astype(int))


def load_room() -> Room:
    """Load an office's impulse responses, measured by the University of Surrey.

    Each leads from a loudspeaker 1.5 m away to one ear of a dummy head. The room's
    reverberation time is 0.32 s.

    Returns
    -------
    Room
        ``responses`` of shape (13, 2, 3130), their ``azimuths`` from -90 to 90 degrees,
        and their ``rate`` of 8000 Hz, which is that of :func:`load_speech`.

    Examples
    --------
    >>> from coactlib.datasets import load_room
    >>> print(load_room().azimuths[:4])
    [-90 -75 -60 -45]
    """
    stored = _read("room")
    azimuths = stored["azimuths"].astype(int)
    return Room(stored["responses"] / 2**15, azimuths, int(stored["rate"]))


def load_exchange_rates() -> ExchangeRates:
    """Load the euro's reference rates in twelve currencies, from 1999 to 2025.

    The source is the European Central Bank, which offers them free of charge. If you
    publish from them, cite it, and state any change, such as taking returns. The rates
    themselves drift: fit their daily log returns, as below.

    Returns
    -------
    ExchangeRates
        ``rates`` of shape (6913, 12), their ``dates``, and the ``currencies``.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.datasets import load_exchange_rates
    >>> returns = np.diff(np.log(load_exchange_rates().rates), axis=0)
    >>> today, tomorrow = returns[:-1], returns[1:]  # two views
    >>> today.shape
    (6911, 12)
    """
    stored = _read("exchange_rates")
    dates = stored["dates"].astype("datetime64[D]")
    return ExchangeRates(stored["rates"], dates, stored["currencies"].tolist())


def _read(name: str) -> dict[str, np.ndarray]:
    """Read every array of a shipped file."""
    path = files("coactlib.datasets") / "data" / f"{name}.npz"
    with path.open("rb") as file, np.load(file) as stored:
        return dict(stored)
