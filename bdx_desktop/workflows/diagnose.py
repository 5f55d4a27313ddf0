"""The main job: from a recording to a verdict for each of its channels."""


from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Opinion, Severity, Verdict
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.networks.envelope import NAME as ENVELOPE
from bdx_desktop.networks.envelope import load_envelope_model
from bdx_desktop.workflows.advice import advice_for
from bdx_desktop.workflows.envelope_verdict import judge
from bdx_desktop.workflows.fitness import Unfit, usable_stretch
from bdx_desktop.workflows.levels import measure_levels


def warm_up() -> None:
    load_envelope_model()


def inspect_recording(
    recording: Recording, model: str | None = None, progress: Progress = SILENT
) -> Inspection:
    return add_opinions(first_verdict(recording, progress))


def diagnose_signal(signal: Signal, model: str | None = None, progress: Progress = SILENT) -> Diagnosis:
    return inspect_recording(Recording(signal.name, (signal,)), model, progress).diagnoses[0]


def first_verdict(recording: Recording, progress: Progress = SILENT) -> Inspection:
    diagnoses = []
    for index, signal in enumerate(recording.signals):
        progress.report(index / len(recording.signals), f"Analysing {signal.label}")
        diagnoses.append(_by_envelope(signal))
    return Inspection(recording, tuple(diagnoses))


def add_opinions(inspection: Inspection, progress: Progress = SILENT) -> Inspection:
    return inspection


def _by_envelope(signal: Signal, model_name: str = ENVELOPE) -> Diagnosis:
    levels = measure_levels(signal)
    try:
        stretch = usable_stretch(signal)
    except Unfit as unfit:
        advice = advice_for(Verdict.INCONCLUSIVE, Severity.NONE, levels.zone, unfit.remedy)
        return Diagnosis(
            signal,
            Verdict.INCONCLUSIVE,
            None,
            (),
            Severity.NONE,
            unfit.reason,
            advice,
            levels,
            notes=signal.notes,
            needs=unfit.needs,
        )
    model = load_envelope_model(model_name)
    finding, evidence = judge(model, stretch, signal.bearing)
    opinion = Opinion(
        model.card.name,
        model.card.version,
        finding.verdict,
        finding.confidence,
        True,
        "It judges by the bearing's own frequencies, on any machine.",
    )
    return Diagnosis(
        signal,
        finding.verdict,
        finding.confidence,
        finding.faults,
        finding.severity,
        finding.reason,
        advice_for(finding.verdict, finding.severity, levels.zone, finding.remedy),
        levels,
        evidence,
        (opinion,),
        signal.notes + stretch.notes,
    )
