"""Cut recordings into views: patches of video and windows of signals."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from coactlib._validation import check_view, check_views, generator
from coactlib.datasets._load import load_video

Segment = slice | Sequence[int]
Segments = slice | Sequence[Segment] | Mapping[str, Segment]
Seed = int | np.random.Generator | None


def video_patches(
    frames: ArrayLike | None = None,
    *,
    n_views: int = 2,
    size: int = 25,
    n_samples: int = 10_000,
    lag: int = 1,
    random_state: Seed = 0,
) -> list[np.ndarray]:
    """Follow square patches of a video through time, with one view per moment.

    Each row is a random place and first frame, none drawn twice. View ``i`` shows that
    place ``i * lag`` frames later. The pixels are returned as they are: in particular,
    each patch keeps its mean brightness.

    The rows are in order of time. Patches from nearby frames overlap, so hold out a
    contiguous block of rows and never a shuffled sample: then the two parts have
    frames in common only where they meet.

    Parameters
    ----------
    frames : array of shape (n_frames, height, width), optional
        A grey video, of any real type; by default that of :func:`load_video`.
    n_views : int
        The number of moments.
    size : int
        The side of a patch, in pixels.
    n_samples : int
        The number of patches in each view.
    lag : int
        The frames from one view to the next.
    random_state : int, Generator, RandomState or None
        The seed.

    Returns
    -------
    list of n_views float64 arrays of shape (n_samples, size * size)
        ``row.reshape(size, size)`` is an image.

    Examples
    --------
    >>> from coactlib.datasets import video_patches
    >>> [view.shape for view in video_patches(size=8, n_samples=500)]
    [(500, 64), (500, 64)]
    """
    for name, value in {"n_views": n_views, "size": size, "lag": lag}.items():
        check_scalar(value, name, Integral, min_val=1)
    video = np.asanyarray(load_video().frames if frames is None else frames)
    if video.ndim != 3:
        raise ValueError(
            f"frames must have shape (n_frames, height, width), not {video.shape}. "
            "Make a colour video grey first, as with frames[..., :3].mean(axis=-1)."
        )
    span = (n_views - 1) * lag + 1
    if len(video) < span or min(video.shape[1:]) < size:
        raise ValueError(
            f"n_views={n_views}, lag={lag} and size={size} need (n_frames, height, "
            f"width) of at least {(span, size, size)}, but frames has {video.shape}."
        )
    for t, frame in enumerate(video):  # one by one: a video may not fit in float64
        check_view(frame, f"frames[{t}]")

    patches = sliding_window_view(video, (size, size), axis=(1, 2))
    choices = (len(video) - span + 1, *patches.shape[1:3])
    chosen = _choose(int(np.prod(choices)), n_samples, random_state)
    first, top, left = np.unravel_index(chosen, choices)
    return [
        patches[first + i * lag, top, left].reshape(n_samples, -1).astype(float)
        for i in range(n_views)
    ]


def signal_windows(
    signals: ArrayLike | Sequence[ArrayLike],
    length: int,
    *,
    n_samples: int | None = None,
    step: int | None = None,
    segments: Segments | None = None,
    random_state: Seed = 0,
) -> list[np.ndarray]:
    """Cut simultaneous signals into windows, with one view per signal.

    Row ``t`` covers the same stretch of time in every view. By default the windows
    follow one another without overlap.

    The rows are in order of time. Where windows overlap, hold out a contiguous block
    of rows and never a shuffled sample: then the two parts have samples in common only
    where they meet. For none at all, cut each part from ``segments`` of its own.

    Parameters
    ----------
    signals : array of shape (n_times, n_views), or a list with one signal per view
        A signal in a list has shape (n_times,) or (n_times, n_channels).
    length : int
        The samples in a window.
    n_samples : int, optional
        Draw this many windows at random, none twice. By default, take all. Random
        windows serve for a fit, but ``coupling_test`` needs evenly spaced ones.
    step : int, optional
        Windows start at multiples of this from the start of a segment. By default
        ``length``, or 1 if ``n_samples`` is given.
    segments : slice, or a list or dict of slices or (start, stop) pairs, optional
        The stretches to use, which may not overlap. Each window lies within one, so a
        segment shorter than ``length`` gives none. By default, the whole signal.
    random_state : int, Generator, RandomState or None
        The seed, used with ``n_samples``.

    Returns
    -------
    list of n_views float64 arrays of shape (n_windows, n_channels * length)
        ``row.reshape(n_channels, length)`` has one channel in each row.

    Examples
    --------
    >>> import numpy as np
    >>> from coactlib.datasets import signal_windows
    >>> time = np.arange(10)
    >>> first, second = signal_windows([time, -time], 3, segments=[(0, 4), (4, 10)])
    >>> first
    array([[0., 1., 2.],
           [4., 5., 6.],
           [7., 8., 9.]])
    """
    check_scalar(length, "length", Integral, min_val=1)
    if step is None:
        step = length if n_samples is None else 1
    check_scalar(step, "step", Integral, min_val=1)
    views = _check_signals(signals)
    bounds = _check_segments(segments, len(views[0]))
    starts = np.concatenate([np.arange(a, b - length + 1, step) for a, b in bounds])
    if not starts.size:
        longest = max(stop - start for start, stop in bounds)
        raise ValueError(f"length={length} exceeds the longest stretch, of {longest}.")
    if n_samples is not None:
        starts = starts[_choose(len(starts), n_samples, random_state)]
    return [
        sliding_window_view(view, length, axis=0)[starts].reshape(len(starts), -1)
        for view in views
    ]


def _choose(available: int, n_samples: int, random_state: Seed) -> np.ndarray:
    """Draw distinct numbers below ``available``, in increasing order."""
    check_scalar(n_samples, "n_samples", Integral, min_val=1)
    if n_samples > available:
        raise ValueError(f"n_samples={n_samples}, but the data holds only {available}.")
    rng = generator(random_state)
    return np.sort(rng.choice(available, n_samples, replace=False))


def _check_signals(signals: ArrayLike | Sequence[ArrayLike]) -> list[np.ndarray]:
    """Return one array of shape (n_times, n_channels) per view."""
    if isinstance(signals, list | tuple) and signals and np.ndim(signals[0]):
        given = [_as_columns(signal) for signal in signals]
        views = check_views(given) if given[1:] else [check_view(given[0], "signals")]
    else:
        views = list(check_view(_as_columns(signals), "signals").T[:, :, None])
    if len(views) > len(views[0]):
        raise ValueError(
            f"Got {len(views)} signals of only {len(views[0])} samples. Time runs down "
            "the rows of an array (try signals.T); a list holds one signal per view."
        )
    return [view.astype(float, copy=False) for view in views]


def _as_columns(signal: Any) -> ArrayLike:
    """Give a single channel its column axis, keeping any pandas index or mask."""
    if np.ndim(signal) != 1:
        return signal
    return (
        signal.to_frame()
        if hasattr(signal, "to_frame")
        else np.asanyarray(signal)[:, None]
    )


def _check_segments(segments: Segments | None, n_times: int) -> list[tuple[int, int]]:
    """Return the (start, stop) of each segment, in order of time."""
    if segments is None or isinstance(segments, slice):
        segments = [segments or slice(None)]
    bounds = []
    given: Any
    for given in segments.values() if isinstance(segments, Mapping) else segments:
        part = slice(*given) if np.shape(given) == (2,) else given
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise ValueError(
                f"A segment must be a plain slice or a (start, stop) pair, not {given}."
            )
        start, stop, _ = part.indices(n_times)
        if start >= stop or abs(part.stop or 0) > n_times:
            raise ValueError(f"Segment {given} is empty or exceeds {n_times} samples.")
        bounds.append((start, stop))
    bounds.sort()
    if not bounds or any(a[1] > b[0] for a, b in pairwise(bounds)):
        raise ValueError(f"Give one or more segments with no overlap, not {bounds}.")
    return bounds
