"""The main job: from a recording to a verdict for each of its channels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Opinion, Severity, Verdict
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.networks.cards import PUBLISHED_MODELS, read_card
from bdx_desktop.networks.envelope import NAME as ENVELOPE
from bdx_desktop.networks.envelope import Ensemble, load_ensemble
from bdx_desktop.workflows.advice import advice_for
from bdx_desktop.workflows.envelope_verdict import judge
from bdx_desktop.workflows.fitness import Unfit, usable_stretch
from bdx_desktop.workflows.fusion import as_told, with_opinions
from bdx_desktop.workflows.levels import measure_levels
from bdx_desktop.workflows.neighbours import attribute_faults, found_families
from bdx_desktop.workflows.opinions import knows, network_opinion
from bdx_desktop.workflows.other_causes import other_cause
from bdx_desktop.workflows.severity import severity_of
from bdx_desktop.workflows.speed import with_measured_speed

_NOTABLE_SPEED_ERROR = 0.01


def warm_up() -> None:
    load_ensemble(ENVELOPE)


def inspect_recording(
    recording: Recording,
    model: str | None = None,
    progress: Progress = SILENT,
    neighbours: Sequence[Signal] = (),
) -> Inspection:
    """With a `model`, that model alone answers, whether or not the signal is familiar to it."""
    measuring, asking = progress.part(0, 0.4), progress.part(0.4, 1)
    if model is None:
        return add_opinions(first_verdict(recording, measuring, neighbours=neighbours), asking)
    card = read_card(model)
    if "diagnose" not in card.tasks:
        raise ModelError(
            f"{card.name} does not diagnose. Use one of: {', '.join((ENVELOPE, *PUBLISHED_MODELS))}."
        )
    if card.config.get("architecture") not in PUBLISHED_MODELS:
        return first_verdict(recording, progress, model, neighbours)
    measured = first_verdict(recording, measuring, neighbours=neighbours)
    return _revised(measured, partial(_by_network, model), asking)


def diagnose_signal(signal: Signal, model: str | None = None, progress: Progress = SILENT) -> Diagnosis:
    return inspect_recording(Recording(signal.name, (signal,)), model, progress).diagnoses[0]


def first_verdict(
    recording: Recording,
    progress: Progress = SILENT,
    model: str = ENVELOPE,
    neighbours: Sequence[Signal] = (),
) -> Inspection:
    """The envelope model's verdict, which is quick enough to show while the networks are asked.

    `neighbours` are channels left out of the recording, which show whether a fault belongs elsewhere.
    """
    card, ensemble = load_ensemble(model)

    def judged(signals: Sequence[Signal], progress: Progress) -> Iterator[Diagnosis]:
        return with_progress(
            lambda signal, _: _by_envelope(signal, card, ensemble),
            signals,
            progress,
            lambda signal: f"Analysing {signal.label}",
            lambda signal: signal.samples.nbytes,
        )

    own = list(judged(recording.signals, progress))
    beside = judged(neighbours, progress.part(1, 1)) if any(map(found_families, own)) else ()
    return Inspection(recording, attribute_faults(own, [*own, *beside]))


def add_opinions(
    inspection: Inspection,
    progress: Progress = SILENT,
    networks: Sequence[str] = PUBLISHED_MODELS,
    *,
    familiar_only: bool = False,
) -> Inspection:
    """`familiar_only` gives the same verdicts sooner, without the opinions that could not have counted."""

    def asked(diagnosis: Diagnosis, step: Progress) -> Diagnosis:
        signal = diagnosis.signal
        # A measurement that is unfit for the envelope is no fitter for a network.
        if not diagnosis.evidence or (familiar_only and not any(knows(name, signal) for name in networks)):
            return diagnosis
        return with_opinions(diagnosis, [network_opinion(name, signal, step) for name in networks])

    return _revised(inspection, asked, progress)


def _revised(
    inspection: Inspection, ask: Callable[[Diagnosis, Progress], Diagnosis], progress: Progress
) -> Inspection:
    revised = with_progress(
        ask, inspection.diagnoses, progress, lambda each: f"Asking the networks about {each.signal.label}"
    )
    return replace(inspection, diagnoses=tuple(revised))


def _by_network(model: str, measured: Diagnosis, progress: Progress) -> Diagnosis:
    opinion = network_opinion(model, measured.signal, progress)
    if opinion.verdict is Verdict.INCONCLUSIVE and "sample_rate_hz" in measured.needs:
        return measured
    reason = f"This is the answer of {opinion.model} alone. {opinion.reason}"
    told = as_told(measured, opinion.verdict, opinion.confidence, reason)
    return replace(told, opinions=(replace(opinion, counted=True),))


def _by_envelope(signal: Signal, card: ModelCard, ensemble: Ensemble) -> Diagnosis:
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
    finding, evidence = judge(ensemble, stretch, signal)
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
    opinion = Opinion(card.name, card.version, verdict, finding.confidence, True, why)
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
        could_hide_fault=stretch.flaw is not None,
    )
