"""Speed of the two published networks: `python benchmarks/networks.py`.

The baseline is MMDSC-CBAM-BiLSTM written literally: `pywt.cwt` and a plain 128 x 128 convolution,
with the same weights, windows and batches. With BDX_DATA set, the signal is a real CWRU ball fault.
"""

import copy
import os
import time
from pathlib import Path

import numpy as np
import pywt
import torch
from torch import nn

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.signal import Signal
from bdx_desktop.dsp.scalogram import CMOR_1_2, scalogram
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.front_end import standardised
from bdx_desktop.networks.mmdsc_cbam_bilstm import IMAGE_SIZE
from bdx_desktop.networks.published import load_published
from bdx_desktop.networks.voting import voting_windows
from bdx_desktop.readers.files import read_recording
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.opinions import PUBLISHED_MODELS, network_opinion


def best_seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def literal_scalograms(front, windows):
    scales = CMOR_1_2.centre * front.rate_hz / front.frequencies_hz
    # At its default precision, PyWavelets samples the wavelet too coarsely for the lowest frequencies.
    coefficients, _ = pywt.cwt(standardised(windows), scales, "cmor1.0-2.0", method="fft", precision=16)
    edges = np.linspace(0, front.window, IMAGE_SIZE + 1)
    share = np.diff(np.clip(edges - np.arange(front.window)[:, None], 0, 1)) * IMAGE_SIZE / front.window
    return np.abs(coefficients).swapaxes(0, 1) @ share.astype(np.float32)


def literal_network(network):
    literal, stem = copy.deepcopy(network), network.stem
    literal.stem = nn.Conv2d(1, stem.out_channels, stem.kernel_size, stem.stride, stem.padding, bias=False)
    literal.stem.load_state_dict(stem.state_dict())
    return literal.requires_grad_(False)


def recording(rate_hz):
    if "BDX_DATA" in os.environ:
        path = Path(os.environ["BDX_DATA"], "recordings", "cwru", "119.h5" if rate_hz == 12_000 else "123.h5")
        return np.resize(read_recording(path).signals[0].samples, 10 * rate_hz)
    return motor_waveform(DEMO_BEARING, 1780, rate_hz, 10, Verdict.OUTER_RACE, 0, 0)


def main():
    print(f"torch threads: {torch.get_num_threads()}")
    for rate_hz in (12_000, 48_000):
        signal = Signal("vibration", recording(rate_hz), rate_hz)
        seconds = best_seconds(lambda signal=signal: [network_opinion(m, signal) for m in PUBLISHED_MODELS])
        print(f"Both opinions on 10 s at {rate_hz:,} Hz: {seconds:.3f} s (target 0.5)")

    model = load_published("mmdsc-cbam-bilstm")
    front, literal = model.front, literal_network(model.network)
    _, windows = voting_windows(front, recording(48_000), 48_000)

    def ours():
        return front.apply(model.network, windows)

    def theirs():
        batches = np.split(windows, range(32, len(windows), 32))
        return torch.cat([literal(front.images(literal_scalograms(front, batch))) for batch in batches])

    ours_s, theirs_s = best_seconds(ours), best_seconds(theirs, 3)
    print(f"MMDSC: {ours_s:.3f} s, literally {theirs_s:.3f} s: {theirs_s / ours_s:.1f}x (target 2)")
    print(f"Windows with the same class: {(ours().argmax(1) == theirs().argmax(1)).sum()} of {len(windows)}")
    exact = literal_scalograms(front, windows)
    fast = scalogram(standardised(windows), front.rate_hz, front.frequencies_hz, IMAGE_SIZE)
    print(f"Scalograms differ by {np.linalg.norm(fast - exact) / np.linalg.norm(exact):.2%} (target 2%)")
    megabytes = sum(path.stat().st_size for path in MODELS_DIR.glob("*/*.safetensors")) / 1e6
    print(f"All bundled weights: {megabytes:.1f} MB (target 25)")


if __name__ == "__main__":
    main()
