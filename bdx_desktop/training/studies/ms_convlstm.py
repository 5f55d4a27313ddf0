"""MS-ConvLSTM under its paper's protocol, its ablations, and against `trend` for the default model.

Parts: paper, ablations, default.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.dsp.degradation import degradation_features
from bdx_desktop.networks.ms_convlstm import Design
from bdx_desktop.training.life_scoring import (
    Prediction,
    calibrate,
    error_factor,
    fraction_rmse,
    interval_scores,
)
from bdx_desktop.training.ms_convlstm_fitting import (
    CALIBRATION_FOLDS,
    ImagedRun,
    Plan,
    fitted,
    grouped_predictions,
    imaged_runs,
    predicted,
)
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.trend_fitting import fit_and_calibrate, public_examples

_CONDITIONS = {"PRONOSTIA condition 1": "pronostia_1", "XJTU-SY condition 1": "xjtu_1"}
_ABLATIONS = {
    "full": Design(),
    "no multi-scale": Design(multi_scale=False),
    "one direction": Design(bidirectional=False),
    "no prior": Design(prior=False),
    "scalogram only": Design(raw_channel=False),
}


def run(job: Job, progress: Progress) -> Iterator[dict]:
    return run_parts({"paper": _paper, "ablations": _ablations, "default": _default}, job, progress)


def _condition(runs: Sequence[ImagedRun], name: str) -> list[ImagedRun]:
    return [each for each in runs if each.case.public.name.startswith(_CONDITIONS[name])]


def _paper(job: Job, progress: Progress) -> Iterator[dict]:
    """Each bearing is forecast by a network trained on the others of its condition."""
    runs = imaged_runs(job, progress.part(0, 0.02))
    for done, name in enumerate(_CONDITIONS):
        if len(bearings := _condition(runs, name)) > 1:
            yield from _forms(job, name, bearings, progress.part(0.02, 1).step(done, len(_CONDITIONS)))


def _ablations(job: Job, progress: Progress) -> Iterator[dict]:
    bearings = _condition(imaged_runs(job, progress.part(0, 0.02)), "PRONOSTIA condition 1")
    if len(bearings) < 2:
        raise SettingError("The ablations need the waveforms of PRONOSTIA condition 1. Give --originals.")
    for done, (name, design) in enumerate(_ABLATIONS.items()):
        deployable, _ = _cross_validated(job, bearings, 2, Plan(design), progress.step(done, len(_ABLATIONS)))
        yield {"design": name, "fraction_rmse": fraction_rmse(deployable)}


def _cross_validated(
    job: Job, bearings: Sequence[ImagedRun], folds: int, plan: Plan, progress: Progress
) -> tuple[list[Prediction], list[Prediction]]:
    """SRC-FPT's predictions, and the leaking form's."""
    pairs = []
    for fold in range(folds):
        left_out = bearings[fold::folds]
        sources = [each for each in bearings if each not in left_out]
        network = fitted(job, sources, plan, progress.step(fold, folds))
        pairs += [predicted(network, each) for each in left_out]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _forms(job: Job, name: str, bearings: Sequence[ImagedRun], progress: Progress) -> Iterator[dict]:
    count = len(bearings)
    shipped, _ = _cross_validated(job, bearings, count, Plan(), progress.part(0, 0.5))
    swapped, leaking = _cross_validated(job, bearings, count, Plan(true_tau=True), progress.part(0.5, 1))
    for form, predictions in {
        "SRC-FPT, trained on source-referenced tau (shipped)": shipped,
        "SRC-FPT, trained on true tau": swapped,
        "LEAKING: given the true duration": leaking,
    }.items():
        yield {"runs": name, "form": form, "fraction_rmse": fraction_rmse(predictions)}


def _default(job: Job, progress: Progress) -> Iterator[dict]:
    """Both models leave out the same bearings, and meet the same readings from the detector's onset."""
    runs = imaged_runs(job, progress.part(0, 0))
    detected = imaged_runs(job, progress.part(0, 0.05), own_onset=True)
    network = grouped_predictions(job, runs, detected, progress.part(0.05, 0.9))
    examples = public_examples(job, progress.part(0.9, 1))
    trend, blend, factors = [], [], []
    for fold in range(CALIBRATION_FOLDS):
        left_out = {each.case.public for each in runs[fold::CALIBRATION_FOLDS]}
        model, _ = fit_and_calibrate([example for example in examples if example.case.public not in left_out])
        calibration = calibrate([each for each in network if each.case.public not in left_out])
        for each in (each for each in network if each.case.public in left_out):
            fractions = model.fractions(degradation_features(each.case.course)) + 0 * each.fractions
            trend.append(replace(each, fractions=fractions))
            blend.append(replace(each, fractions=(fractions + each.fractions) / 2))
            factors.append(calibration.factors(each.case.course))
    for name, predictions in {"trend": trend, "ms-convlstm": network, "their mean": blend}.items():
        yield {
            "model": name,
            "bearings": len(predictions),
            "fraction_rmse": fraction_rmse(predictions),
            "error_factor": error_factor(predictions),
            **(
                interval_scores(network, factors)
                if predictions is network
                else {"coverage": None, "width": None}
            ),
        }
