"""Fits give one result, however they are run."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from _thread import interrupt_main
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import coactlib
from coactlib import CCA, PCA, CoactivatedICA
from coactlib._solve.lbfgs import Settings
from coactlib._threads import parallel_map, use_threads
from coactlib.datasets import make_coactivated

VIEWS = make_coactivated(n_components=16).views  # large enough to be split up


@pytest.fixture(scope="module")
def expected():
    with threadpool_limits(1):
        return CoactivatedICA().fit(VIEWS).components_


def blas_threads():
    return [
        lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"
    ]


def threads_at_work(count):
    """Count the threads that take jobs, of which `count` must run at the same time."""
    together = threading.Barrier(count, timeout=60)

    def meet(_):
        together.wait()
        return threading.get_ident()

    with use_threads():
        return len(set(parallel_map(meet, range(4 * count))))


@pytest.mark.parametrize("count", [2, 3])
def test_the_number_of_threads_changes_no_bit(expected, count):
    with threadpool_limits(count):
        assert threads_at_work(count) == count
        np.testing.assert_array_equal(CoactivatedICA().fit(VIEWS).components_, expected)


def test_fits_from_several_threads_leave_blas_as_it_was(expected):
    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        before = blas_threads()
        for model in pool.map(lambda _: CoactivatedICA().fit(VIEWS), range(4)):
            np.testing.assert_array_equal(model.components_, expected)
        assert blas_threads() == before


def test_blas_is_held_until_the_last_of_two_overlapping_fits_ends():
    first, second = use_threads(), use_threads()
    with threadpool_limits(2), ThreadPoolExecutor(1) as other:
        before = blas_threads()
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        during = blas_threads()
        other.submit(second.__exit__, None, None, None).result()
        assert set(during) == {1} and blas_threads() == before


@pytest.mark.parametrize("setting, count", [("1", 1), ("3,1", 3), ("", os.cpu_count())])
def test_omp_num_threads_counts_with_no_blas_in_sight(monkeypatch, setting, count):
    monkeypatch.setattr("coactlib._threads._blas", list)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert threads_at_work(count) == count


def test_the_first_bad_job_is_the_one_reported():
    second_failed = threading.Event()

    def fail(number):
        if number == 0:
            assert second_failed.wait(60)
        second_failed.set()
        raise ValueError(f"job {number}")

    with threadpool_limits(2), use_threads():
        with pytest.raises(ValueError, match="job 0"):
            parallel_map(fail, range(2))
        assert parallel_map(abs, range(0, -9, -1)) == list(range(9))


def test_a_job_that_shares_out_jobs_does_not_wait_for_a_busy_pool():
    started, inner_done = threading.Event(), threading.Event()

    def job(number):
        if number == 1:  # this holds the pool's only thread
            started.set()
            return inner_done.wait(60)
        assert started.wait(60)
        inner = parallel_map(abs, [-1, -2, -3])
        inner_done.set()
        return inner

    with threadpool_limits(2), use_threads():
        assert parallel_map(job, range(2)) == [[1, 2, 3], True]


@pytest.mark.parametrize("count", [2, 3])
def test_threads_change_no_bit_of_pca_or_cca_on_tall_data(count):
    X, Y = make_coactivated(50_000, n_views=2, n_components=40).views

    def results(threads):
        with threadpool_limits(threads):
            return PCA().fit_transform(X), *CCA(3).fit_transform([X, Y])

    np.testing.assert_array_equal(np.hstack(results(count)), np.hstack(results(1)))


def test_a_thread_can_fit_after_the_main_thread_has_ended():
    code = """if True:
        import threading, numpy, coactlib
        def work():
            threading.main_thread().join()
            X = numpy.random.default_rng(0).normal(size=(100_000, 8))
            print(coactlib.PCA().fit_transform(X).shape)
        threading.Thread(target=work).start()
    """
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert output.strip() == b"(100000, 8)"


def test_joblib(expected):
    jobs = [joblib.delayed(CoactivatedICA().fit)(VIEWS)] * 2
    for model in joblib.Parallel(2)(jobs):
        np.testing.assert_array_equal(model.components_, expected)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # pytest has threads
@pytest.mark.parametrize(
    "method", sorted({"spawn", "fork"} & {*multiprocessing.get_all_start_methods()})
)
def test_multiprocessing_after_a_fit_in_the_parent(expected, method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        model = pool.apply_async(CoactivatedICA().fit, [VIEWS]).get(300)
    np.testing.assert_array_equal(model.components_, expected)


@pytest.fixture
def ctrl_c():
    """Listen for Ctrl-C, which a job in the background ignores."""
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("Ctrl-C reaches the main thread only")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_fit_at_once_and_cleans_up(monkeypatch, ctrl_c):
    steps = []

    def watch(gradient):
        steps.append(gradient)
        if len(steps) == 2:
            interrupt_main()

    watched = nullcontext(Settings(1e-5, watch=watch))
    monkeypatch.setattr(CoactivatedICA, "_settings", lambda _: watched)
    with threadpool_limits(2):
        before = blas_threads(), threading.active_count()
        with pytest.raises(KeyboardInterrupt):
            CoactivatedICA().fit(VIEWS)
        assert (blas_threads(), threading.active_count()) == before
    assert len(steps) == 2


def test_a_fit_needs_no_writable_folder(tmp_path):
    package = tmp_path / "coactlib"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(coactlib.__file__).parent, package, ignore=ignored)
    # Root ignores permissions, so put files where the cache folders would be made.
    blocked = package / "_solve" / "__pycache__"
    blocked.touch()
    names = "HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"
    code = (
        "import coactlib, coactlib.datasets as d; print(coactlib.__file__);"
        "assert coactlib.CoactivatedICA().fit(d.make_coactivated().views).converged_"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(names, str(blocked)),
        encoding="utf-8",
    )
    assert output.startswith(str(package))
    assert not list(tmp_path.rglob("*.nbi"))


def test_overlapping_fits_restore_blas_with_no_outer_limit_to_do_it_for_them():
    script = """if True:
        from concurrent.futures import ThreadPoolExecutor
        from threadpoolctl import threadpool_info
        from coactlib._threads import use_threads
        counts = lambda: [library["num_threads"] for library in threadpool_info()]
        before, first, second = counts(), use_threads(), use_threads()
        with ThreadPoolExecutor(1) as other:
            first.__enter__()
            other.submit(second.__enter__).result()
            first.__exit__(None, None, None)
            other.submit(second.__exit__, None, None, None).result()
        assert counts() == before, counts()
    """
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
