"""Verdicts, one at a time and in batches, beside predictive-maintenance-mcp."""

import time
from dataclasses import replace
from importlib.util import find_spec

from benchmarks.harness import API, COMMAND_LINE, Case, Timing, command_timing, real_data, seconds_of

PEER = "predictive-maintenance-mcp"
PEER_LINES = {"BPFO": "outer_race", "BPFI": "inner_race", "BSF": "rolling_element", "FTF": "cage"}
RATE_HZ, SECONDS, FILES, CHANNELS = 25_600, 4, 30, 3


def write_recording(path, rng, seconds, channels):
    import h5py

    from bdx_desktop.domain.diagnosis import ELEMENTS
    from bdx_desktop.simulation.demo import motor_waveform
    from bdx_desktop.workflows.bearings import find_bearing

    rpm, fault = rng.uniform(900, 3000), (None, None, None, *ELEMENTS[:3])[rng.integers(6)]
    with h5py.File(path, "w") as file:
        for number in range(channels):
            seed = rng.integers(2**31)
            samples = motor_waveform(find_bearing("6205"), rpm, RATE_HZ, seconds, fault, 5, seed)
            dataset = file.create_dataset(f"acc{number}", data=samples, dtype="float32")
            dataset.attrs.update(sample_rate_hz=RATE_HZ, unit="g", rpm=rpm)
    return path


def simulated_files(folder, size, seed):
    """A batch, a long file and a wide file."""
    import numpy as np

    rng, times = np.random.default_rng(seed), 10 if size == "large" else 1
    return (
        [write_recording(folder / f"{number}.h5", rng, SECONDS, 1) for number in range(times * FILES)],
        write_recording(folder / "long.h5", rng, times * 10, 1),
        write_recording(folder / "wide.h5", rng, SECONDS, times * CHANNELS),
    )


def public_manifest(folder, size, seed):
    return real_data() / "recordings" / "manifest.csv"


def peer_verdict(signal):
    from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set

    lines_hz = {
        name: order * signal.shaft_rpm / 60
        for name, order in zip(PEER_LINES, signal.bearing.orders, strict=True)
    }
    found = check_frequency_set(signal.samples, signal.sample_rate_hz, lines_hz, signal.shaft_rpm)
    return PEER_LINES.get(found["most_likely_fault"], "healthy")


def per_recording(verdicts_of, signals):
    verdicts_of(signals[:2])
    started = time.perf_counter()
    verdicts = verdicts_of(signals)
    return (time.perf_counter() - started) / len(signals), verdicts


def beside_peer(subject, signals, scored=lambda verdicts: ""):
    """The peer has no batch of its own, so the row for one core is the like-for-like one."""
    import bdx_desktop as bdx

    def in_batch(signals):
        return [each.headline.verdict for each in bdx.diagnose_many(signals, model="envelope")]

    def one_by_one(signals):
        return [bdx.diagnose(each, model="envelope").headline.verdict for each in signals]

    peer, theirs = {}, None
    if find_spec(PEER.replace("-", "_")):
        peer_s, theirs = per_recording(lambda signals: [*map(peer_verdict, signals)], signals)
        peer = {"peer": PEER, "peer_seconds": peer_s}
    seconds, ours = per_recording(in_batch, signals)
    note = theirs and scored(ours) and f"BDX: {scored(ours)}. The peer: {scored(theirs)}"
    yield Timing(f"envelope verdict in a batch, each of {subject}", seconds, **peer, least_lead=4, note=note)
    yield Timing("the same, one by one on one core", per_recording(one_by_one, signals)[0], **peer)


def public_batch(manifest):
    from bdx_desktop.domain.diagnosis import Verdict
    from bdx_desktop.domain.job import Job
    from bdx_desktop.workflows.studies.verdict import labelled_cases
    from bdx_desktop.workflows.verdict_scores import score_verdicts

    job = Job(manifest.parent, manifest.parent, manifest.parents[1])
    cases = [case for case in labelled_cases(job) if case.signal.bearing]

    def scored(verdicts):
        pairs = [(case.label, Verdict(verdict)) for case, verdict in zip(cases, verdicts, strict=True)]
        graded = [
            label is said for case, (label, said) in zip(cases, pairs, strict=True) if "Y" in case.grade
        ]
        counts = {**score_verdicts(pairs), "graded_right": sum(graded)}
        return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())

    yield from beside_peer(f"{len(cases)} public recordings", [case.signal for case in cases], scored)


def public_command(manifest):
    for model in ((), ("--model", "envelope")):
        yield command_timing(
            " ".join(["bdx diagnose", *model, "on the public manifest"]),
            *("diagnose", "--manifest", manifest, "--json", *model),
        )


def simulated_batch(files):
    import bdx_desktop as bdx
    from bdx_desktop.workflows.bearings import find_bearing

    signals = [replace(bdx.read(path).signals[0], bearing=find_bearing("6205")) for path in files[0]]
    yield from beside_peer(f"{len(signals)} simulated recordings", signals)


def subjects(files):
    batch, long, wide = files
    times = len(batch) // FILES
    return {
        f"{len(batch)} files": batch,
        f"one file of {10 * times} s": [long],
        f"one file of {CHANNELS * times} channels": [wide],
    }


def all_models(files):
    import bdx_desktop as bdx

    bdx.diagnose(files[0][0], bearing="6205")
    for subject, paths in subjects(files).items():
        seconds = seconds_of(lambda paths=paths: [*map(bool, bdx.diagnose_many(paths, bearing="6205"))])
        yield Timing(f"read and diagnose {subject}, all models", seconds)


def commands(files):
    for subject, paths in subjects(files).items():
        yield command_timing(f"bdx diagnose {subject}", "diagnose", *paths, "--bearing", "6205")


CASES = [
    Case(API, public_batch, public_manifest, ("small",)),
    Case(COMMAND_LINE, public_command, public_manifest, ("small",)),
    Case(API, simulated_batch, simulated_files),
    Case(API, all_models, simulated_files),
    Case(COMMAND_LINE, commands, simulated_files),
]
