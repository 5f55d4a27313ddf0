from dataclasses import replace

import pytest

import bdx_desktop as bdx
from bdx_desktop import Verdict
from bdx_desktop.domain.diagnosis import Opinion, Severity
from bdx_desktop.workflows.fusion import with_opinions

BALL, OUTER, HEALTHY = Verdict.ROLLING_ELEMENT, Verdict.OUTER_RACE, Verdict.HEALTHY


@pytest.mark.parametrize(
    ("envelope", "severity", "opinions", "fused"),
    [
        (HEALTHY, Severity.NONE, [(BALL, True), (BALL, True)], BALL),
        (HEALTHY, Severity.NONE, [(BALL, False), (BALL, False)], HEALTHY),
        (HEALTHY, Severity.NONE, [(BALL, True), (OUTER, True)], HEALTHY),
        (Verdict.UNLOCATED, Severity.DEVELOPING, [(BALL, True), (BALL, False)], BALL),
        (OUTER, Severity.EARLY, [(BALL, True), (BALL, True)], BALL),
        (OUTER, Severity.DEVELOPING, [(BALL, True), (BALL, True)], OUTER),
        (OUTER, Severity.EARLY, [(HEALTHY, True), (HEALTHY, True)], OUTER),
    ],
)
def test_networks_settle_only_what_the_envelope_leaves_open(
    waveform, signal_of, envelope, severity, opinions, fused
):
    measured = bdx.diagnose(signal_of(waveform(seconds=1)), model="envelope").headline
    diagnosis = replace(measured, verdict=envelope, severity=severity, confidence=0.99)
    result = with_opinions(
        diagnosis, [Opinion("net", "1", verdict, 0.99, counted, "") for verdict, counted in opinions]
    )
    assert result.verdict is fused
    assert len(result.opinions) == 3
    assert ("this rig" in result.reason) == (fused is not envelope)


def test_networks_do_not_clear_a_bearing_on_a_clipped_signal(waveform, signal_of):
    clipped = bdx.diagnose(signal_of(waveform().clip(-0.1, 0.1)), model="envelope").headline
    assert (
        with_opinions(clipped, [Opinion("net", "1", HEALTHY, 0.99, True, "")]).verdict is Verdict.INCONCLUSIVE
    )
