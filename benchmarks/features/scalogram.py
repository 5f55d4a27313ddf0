"""Scalograms beside fCWT and PyWavelets, all on one thread and with the same wavelet and scales.

Each peer's time includes the magnitude, but not its reduction to an image's columns, which BDX's does.
fCWT gets measured FFTW plans (it makes none for 1,024 samples), arrays that are allocated beforehand, and no
normalisation. PyWavelets uses its FFT method, at its default precision for the time and at 16 for the error.
BDX's filters are planned once too. It is timed last, with the memory allocator as warm as a real job's.
"""

import os
from contextlib import chdir, contextmanager
from importlib.util import find_spec

from benchmarks.harness import API, Case, Timing, home, seconds_of
from benchmarks.stopwatch import peak_mb

RATE_HZ = 8000


def noise(folder, size, seed):
    """fCWT pads to a power of two, so the large image is eight times as long and not ten."""
    import numpy as np

    rng, is_large = np.random.default_rng(seed), size == "large"
    shapes = (1, 2**18 if is_large else 2**15), (320 if is_large else 32, 1024)
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


@contextmanager
def muted():
    """fCWT's planner writes to standard output from C++."""
    usual = os.dup(1)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
    yield
    os.dup2(usual, 1)


def fcwt_job(signals, frequencies_hz):
    import fcwt
    import numpy as np

    # A spread of √2 periods is cmor1.0-2.0.
    wavelet, length = fcwt.Morlet(2**0.5), signals.shape[1]
    scales = fcwt.Scales(wavelet, fcwt.FCWT_LOGSCALES, RATE_HZ, *frequencies_hz[[0, -1]], len(frequencies_hz))
    transform = fcwt.FCWT(wavelet, 1, length > 1024, False)
    if length > 1024:
        with muted():
            transform.create_FFT_optimization_plan(length, "FFTW_MEASURE")
    coefficients = np.zeros((len(frequencies_hz), length), np.complex64)
    magnitude = np.empty(coefficients.shape, np.float32)

    # The default keeps alive the wavelet, to which fCWT holds only a pointer.
    def job(_wavelet=wavelet):
        for signal in signals:
            transform.cwt(signal, scales, coefficients)
            np.abs(coefficients, out=magnitude)

    return job


def beside_peers(job, signals, band_hz, rows, width, lead_on_fcwt):
    import numpy as np
    from threadpoolctl import threadpool_limits

    from bdx_desktop.dsp.scalogram import scalogram
    from benchmarks.literal.wavelets import column_means, wavelet_magnitudes

    frequencies_hz = np.geomspace(*band_hz, rows)

    def ours(signals):
        return scalogram(signals, RATE_HZ, frequencies_hz, width)

    def each_s(work, count, repeats):
        with threadpool_limits(1):
            return seconds_of(work, repeats) / count

    ours(signals)
    peak, some, cycles = peak_mb(), signals[:32], frequencies_hz / RATE_HZ
    peers = {
        "PyWavelets": each_s(lambda: [wavelet_magnitudes(each[None], cycles) for each in some], len(some), 1)
    }
    if len(signals) > 1:
        peers["PyWavelets, batched"] = each_s(lambda: wavelet_magnitudes(some, cycles), len(some), 3)
    if find_spec("fcwt"):
        with chdir(home()):
            peers["fCWT"] = each_s(fcwt_job(signals, frequencies_hz), len(signals), 9)
    seconds = each_s(lambda: ours(signals), len(signals), 25)
    found = ours(signals[:4])
    exact = column_means(wavelet_magnitudes(signals[:4], cycles, precision=16), width)
    note = f"within {np.linalg.norm(found - exact) / np.linalg.norm(exact):.2%} of PyWavelets"
    for peer, peer_s in peers.items():
        yield Timing(
            job,
            seconds,
            peer,
            peer_s,
            peak_mb=peak,
            least_lead=lead_on_fcwt if peer == "fCWT" else 50,
            note=note,
        )


def image(signals):
    """The window's 16 scales an octave, over eight octaves, in 1,024 columns."""
    job, top_hz = f"Image, {signals[0].size:,} samples x 128 scales", 0.45 * RATE_HZ
    yield from beside_peers(job, signals[0], (top_hz / 2**8, top_hz), 128, 1024, lead_on_fcwt=5)


def model_batch(signals):
    """In the band of the bundled MMDSC-CBAM-BiLSTM, which needs only 64 of these scales."""
    job = f"Each of {len(signals[1])} windows, 1,024 x 224"
    yield from beside_peers(job, signals[1], (150, 3900), 224, 224, lead_on_fcwt=2)


CASES = [Case(API, image, noise), Case(API, model_batch, noise)]
