import shutil
from dataclasses import replace

import numpy as np
import pytest

import bdx_desktop as bdx
from bdx_desktop import Verdict
from bdx_desktop.workflows.evaluate import evaluate_manifest


@pytest.mark.parametrize("model", [None, "envelope"])
def test_the_three_reference_files(data_dir, tmp_path, model):
    def inspected(number):
        return bdx.diagnose(
            shutil.copy(data_dir / f"files/cwru/{number}.mat", tmp_path / "pump.mat"), model=model
        )

    for number, position in ((105, "drive end"), (279, "fan end")):
        inspection = inspected(number)
        assert (inspection.headline.verdict, inspection.headline.signal.position) == (
            Verdict.INNER_RACE,
            position,
        )
        assert sum(each.verdict.is_fault for each in inspection.diagnoses) == 1
    assert [each.verdict for each in inspected(97).diagnoses] == [Verdict.HEALTHY] * 2


def test_the_scores_on_the_labelled_recordings_hold(data_dir):
    manifest = data_dir / "recordings/manifest.csv"
    *alone, total = evaluate_manifest(manifest, "envelope")
    assert (total["faults"], total["healthy"]) == (217, 79)
    assert total["right"] >= 0.72 * 217
    assert total["wrong_element"] <= 0.05 * 217
    assert total["false_alarms"] <= 0.07 * 79
    assert total["missed"] <= 0.1 * 217
    assert total["cleared"] >= 0.8 * 79

    cwru, *other_rigs, _ = evaluate_manifest(manifest)
    assert cwru["right"] + cwru["cleared"] >= 0.98 * 163
    assert other_rigs == alone[1:]


@pytest.mark.parametrize(("record", "rpm"), [(132, 1750), (145, 1772), (234, 1796)])
def test_the_evidence_sits_on_the_line_and_not_on_its_skirt(data_dir, record, rpm):
    found = bdx.diagnose(
        data_dir / f"recordings/cwru/{record}.h5", shaft_rpm=rpm, bearing="6205", model="envelope"
    )
    spectrum, family = found.headline.evidence.spectrum, found.headline.evidence.families[0]
    near = abs(spectrum.frequency_hz / family.frequency_hz - 1) < 0.03
    assert family.frequency_hz == pytest.approx(
        spectrum.frequency_hz[near][spectrum.amplitude[near].argmax()], abs=0.12
    )


@pytest.mark.parametrize(
    ("record", "rpm", "verdict"), [(105, 1797, Verdict.INNER_RACE), (130, 1796, Verdict.OUTER_RACE)]
)
def test_a_steady_fault_is_found_in_as_much_noise(data_dir, record, rpm, verdict):
    [signal] = bdx.read(data_dir / f"recordings/cwru/{record}.h5").signals
    noise = np.random.default_rng(0).normal(0, signal.samples.std(), len(signal.samples))
    noisy = replace(signal, samples=signal.samples + noise)
    assert bdx.diagnose(noisy, shaft_rpm=rpm, bearing="6205", model="envelope").headline.verdict is verdict


def test_a_fault_whose_lines_still_stand_out_of_loud_noise_is_not_cleared(data_dir):
    [signal] = bdx.read(data_dir / "recordings/cwru/105.h5").signals
    noise = np.random.default_rng(0).normal(0, 1.8 * signal.samples.std(), len(signal.samples))
    found = bdx.diagnose(
        replace(signal, samples=signal.samples + noise), shaft_rpm=1797, bearing="6205"
    ).headline
    assert (found.verdict, found.faults) == (Verdict.INCONCLUSIVE, ())
    assert "inner-race frequency" in found.reason
