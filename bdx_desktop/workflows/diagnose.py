"""The main job: from a recording to a verdict for each of its channels."""

from collections.abc import Sequence
from dataclasses import replace

from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Opinion, Severity, Verdict
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.networks.cards import read_card
from bdx_desktop.networks.envelope import NAME as ENVELOPE
from bdx_desktop.networks.envelope import load_envelope_model
from bdx_desktop.workflows.advice import advice_for
from bdx_desktop.workflows.envelope_verdict import judge
from bdx_desktop.workflows.fitness import Unfit, usable_stretch
from bdx_desktop.workflows.fusion import as_told, with_opinions
from bdx_desktop.workflows.levels import measure_levels
from bdx_desktop.workflows.neighbours import attribute_faults
from bdx_desktop.workflows.opinions import PUBLISHED_MODELS, network_opinion
from bdx_desktop.workflows.other_causes import other_cause
from bdx_desktop.workflows.severity import severity_of
from bdx_desktop.workflows.speed import with_measured_speed

_NOTABLE_SPEED_ERROR = 0.01


def warm_up() -> None:
    load_envelope_model(ENVELOPE)


def inspect_recording(
    recording: Recording, model: str | None = None, progress: Progress = SILENT
) -> Inspection:
    """With a `model`, that model alone answers, whether or not the signal is familiar to it."""
    if model is None:
        return add_opinions(first_verdict(recording, progress.part(0, 0.4)), progress.part(0.4, 1))
    card = read_card(model)
    if "diagnose" not in card.tasks:
        raise ModelError(
            f"{card.name} does not diagnose. Use one of: {', '.join((ENVELOPE, *PUBLISHED_MODELS))}."
        )
    if card.config.get("architecture") not in PUBLISHED_MODELS:
        return first_verdict(recording, progress, model)
    measured = first_verdict(recording, progress.part(0, 0.4)).diagnoses
    asking = progress.part(0.4, 1)
    return Inspection(
        recording,
        tuple(_by_network(each, model, asking.step(i, len(measured))) for i, each in enumerate(measured)),
    )


def diagnose_signal(signal: Signal, model: str | None = None, progress: Progress = SILENT) -> Diagnosis:
    return inspect_recording(Recording(signal.name, (signal,)), model, progress).diagnoses[0]


def first_verdict(recording: Recording, progress: Progress = SILENT, model: str = ENVELOPE) -> Inspection:
    """The envelope model's verdict, which is quick enough to show while the networks are asked."""
    diagnoses = []
    for index, signal in enumerate(recording.signals):
        progress.report(index / len(recording.signals), f"Analysing {signal.label}")
        diagnoses.append(_by_envelope(signal, model))
    return Inspection(recording, attribute_faults(diagnoses))


def add_opinions(
    inspection: Inspection, progress: Progress = SILENT, networks: Sequence[str] = PUBLISHED_MODELS
) -> Inspection:
    diagnoses = []
    for index, diagnosis in enumerate(inspection.diagnoses):
        step = progress.step(index, len(inspection.diagnoses))
        # A measurement that is unfit for the envelope is no fitter for a network.
        models = networks if diagnosis.evidence else ()
        diagnoses.append(
            with_opinions(diagnosis, [network_opinion(name, diagnosis.signal, step) for name in models])
        )
    return replace(inspection, diagnoses=tuple(diagnoses))


def _by_network(measured: Diagnosis, model: str, progress: Progress) -> Diagnosis:
    opinion = network_opinion(model, measured.signal, progress)
    if opinion.verdict is Verdict.INCONCLUSIVE and "sample_rate_hz" in measured.needs:
        return measured
    reason = f"This is the answer of {opinion.model} alone. {opinion.reason}"
    told = as_told(measured, opinion.verdict, opinion.confidence, reason)
    return replace(told, opinions=(replace(opinion, counted=True),))


def _by_envelope(signal: Signal, model_name: str) -> Diagnosis:
    signal = with_measured_speed(signal)
    levels = measure_levels(signal)
    try:
        stretch = usable_stretch(signal)
    except Unfit as unfit:
        verdict, severity = Verdict.INCONCLUSIVE, Severity.NONE
        advice = advice_for(verdict, severity, levels.zone, unfit.remedy)
        return Diagnosis(
            signal,
            verdict,
            None,
            (),
            severity,
            unfit.reason,
            advice,
            levels,
            notes=signal.notes,
            needs=unfit.needs,
        )
    model = load_envelope_model(model_name)
    finding, evidence = judge(model, stretch, signal)
    verdict, reason, remedy = finding.verdict, finding.reason, finding.remedy
    shaft_hz = evidence.shaft_hz or stretch.shaft_hz
    if verdict is Verdict.HEALTHY and (cause := other_cause(signal, stretch.samples, levels, shaft_hz)):
        reason, remedy = f"{reason} {cause.observation}", cause.action
    severity = severity_of(finding.depth, signal, levels, evidence) if verdict.is_fault else Severity.NONE
    notes = signal.notes + stretch.notes
    if signal.shaft_rpm and abs(60 * shaft_hz / signal.shaft_rpm - 1) > _NOTABLE_SPEED_ERROR:
        notes += (
            f"The signal shows {60 * shaft_hz:,.0f} rpm, not {signal.shaft_rpm:,.0f}; the verdict uses that.",
        )
    why = "It judges by the rhythm of impacts, on any machine."
    opinion = Opinion(model.card.name, model.card.version, verdict, finding.confidence, True, why)
    advice = advice_for(verdict, severity, levels.zone, remedy)
    return Diagnosis(
        signal,
        verdict,
        finding.confidence,
        finding.faults,
        severity,
        reason,
        advice,
        levels,
        evidence,
        (opinion,),
        notes,
    )
