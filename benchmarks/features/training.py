"""A training step of each published network, beside the same network written literally, on one thread.

A step runs from raw windows to the optimiser's update. The literal one has PyWavelets, plain float32 layers
and torch's default Adam. A second row shows what is left of the lead without scalograms and bfloat16.
The large size is ten times the batch, and times a first step alone.
"""

from contextlib import nullcontext
from functools import partial

from benchmarks.harness import API, Case, Timing, seconds_of
from benchmarks.stopwatch import peak_mb

PEER = "written literally"


def simulated_windows(folder, size, seed):
    """With the factor on the usual batch."""
    import numpy as np

    from bdx_desktop.domain.diagnosis import Verdict
    from bdx_desktop.simulation.demo import motor_waveform
    from bdx_desktop.workflows.demo import DEMO_BEARING

    times = 10 if size == "large" else 1
    samples = motor_waveform(DEMO_BEARING, 1780, 12_000, 17 * times, Verdict.OUTER_RACE, 5, seed)
    return samples[: 192 * 1024 * times].reshape(-1, 1024).astype(np.float32), times


def seed_torch():
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)


def compared(name, network, literal, loss_of, inputs_of, literal_inputs_of, repeats):
    """`loss_of(network, inputs)` is BDX's own loss, for both."""
    import torch
    from threadpoolctl import threadpool_limits

    from bdx_desktop.training.steps import reduced_precision, take_step

    def step_s(network, inputs_of, precision=nullcontext, fused=None):
        optimiser = torch.optim.Adam(network.train().parameters(), 1e-5, fused=fused)

        def step():
            inputs = inputs_of()
            with precision():
                loss = loss_of(network, inputs)
            take_step(optimiser, loss)

        return seconds_of(step, repeats)

    with threadpool_limits(1):
        inputs = inputs_of()
        with torch.no_grad(), reduced_precision():
            ours = loss_of(network.eval(), inputs).item()
        with torch.no_grad():
            exact, theirs = (loss_of(each.eval(), inputs).item() for each in (network, literal))
        if abs(exact / theirs - 1) > 1e-4 or abs(ours / theirs - 1) > 0.02:
            raise AssertionError(f"{name}: the loss is {exact} ({ours} as trained), and literally {theirs}")
        seconds, peak = step_s(network, inputs_of, reduced_precision, True), peak_mb()
        note = f"loss {ours:.4f}, literally {theirs:.4f}" + ", bfloat16" * reduced_precision()._enabled
        literal_s = step_s(literal, literal_inputs_of)
        yield Timing(name, seconds, PEER, literal_s, peak_mb=peak, least_lead=2, note=note)
        if repeats > 1:
            alone_s, literal_s = step_s(network, lambda: inputs, fused=True), step_s(literal, lambda: inputs)
            note = f"loss {exact:.6f}, literally {theirs:.6f}"
            yield Timing("  its layers alone, float32", alone_s, PEER, literal_s, peak_mb=peak, note=note)


def dann_lstm(prepared):
    """The paper's 64 windows of each condition and two histories of 32, on the bundled recipe's layers."""
    import torch

    from bdx_desktop.networks.dann_lstm import DannLstm
    from bdx_desktop.training.dann_training import LITERAL, fault_loss
    from bdx_desktop.training.life_head import history_loss
    from benchmarks.literal import networks

    seed_torch()
    windows, times = prepared
    network, batch = DannLstm(), LITERAL.batch * times
    labels, growth, fractions = torch.randint(4, (batch,)), torch.rand(batch), torch.rand(2 * times)

    def loss(network, inputs):
        faults = fault_loss(network, inputs[: 2 * batch], labels, batch, 0.5)
        return faults + history_loss(network, inputs[2 * batch :, None], growth, fractions)

    inputs_of = partial(LITERAL.front.inputs, windows)
    name, literal = f"DANN-LSTM, {len(windows):,} windows", networks.DannLstm(network)
    yield from compared(name, network, literal, loss, inputs_of, inputs_of, 7 if times == 1 else 1)


def mmdsc_cbam_bilstm(prepared):
    """The paper's 16 windows. Both compute 64 scales, and interpolate them to 224 rows."""
    import torch

    from bdx_desktop.networks.front_end import standardised
    from bdx_desktop.networks.mmdsc_cbam_bilstm import IMAGE_SIZE, MmdscCbamBilstm
    from bdx_desktop.training.classifier_loop import class_loss
    from bdx_desktop.training.mmdsc_training import LITERAL_CWRU
    from benchmarks.literal import networks
    from benchmarks.literal.wavelets import column_means, wavelet_magnitudes

    seed_torch()
    windows, times = prepared
    windows, front = windows[: LITERAL_CWRU.batch * times], LITERAL_CWRU.front
    network, labels = MmdscCbamBilstm(), torch.randint(10, (len(windows),))

    def literal_inputs():
        magnitudes = wavelet_magnitudes(standardised(windows), front.frequencies_hz / front.rate_hz)
        return front.images(column_means(magnitudes, IMAGE_SIZE))

    yield from compared(
        f"MMDSC-CBAM-BiLSTM, {len(windows)} windows",
        network,
        networks.mmdsc_cbam_bilstm(network),
        lambda network, inputs: class_loss(network(inputs), labels),
        partial(front.inputs, windows),
        literal_inputs,
        5 if times == 1 else 1,
    )


def ms_convlstm(prepared):
    """The bundled recipe's 24 sequences of five windows."""
    from unittest.mock import patch

    import torch

    from bdx_desktop.dsp import life_images
    from bdx_desktop.networks.ms_convlstm import STEPS, MsConvLstm
    from bdx_desktop.training.ms_convlstm_fitting import life_loss
    from benchmarks.literal import networks
    from benchmarks.literal.wavelets import column_means, wavelet_magnitudes

    seed_torch()
    windows, times = prepared
    network, ends = MsConvLstm(), torch.randint(100, (6 * times, 4))
    windows, scale = windows[: ends.numel() * STEPS], life_images.ImageScale.of(windows[:8])

    def inputs():
        return torch.from_numpy(scale.images(windows)).unflatten(0, (-1, STEPS))

    def by_pywavelets(windows, _rate, cycles, width, wavelet):
        return column_means(wavelet_magnitudes(windows, cycles, wavelet.bandwidth, wavelet.centre), width)

    yield from compared(
        f"MS-ConvLSTM, {ends.numel()} sequences",
        network,
        networks.ms_convlstm(network),
        lambda network, sequences: life_loss(network, sequences, ends, ends / 100),
        inputs,
        patch.object(life_images, "scalogram", by_pywavelets)(inputs),
        5 if times == 1 else 1,
    )


CASES = [Case(API, case, simulated_windows) for case in (dann_lstm, mmdsc_cbam_bilstm, ms_convlstm)]
