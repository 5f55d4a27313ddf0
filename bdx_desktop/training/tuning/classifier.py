"""Teaches a published classifier one machine, and tests that on bearings that it did not see."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bdx_desktop.domain.cores import CORES, on_every_core
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.domain.tuning import LossListener, Specimen, Trial, TuningOptions, Validation
from bdx_desktop.dsp.resampling import resampled
from bdx_desktop.networks.classes import VERDICTS, by_verdict
from bdx_desktop.networks.dann_lstm import ReverseGradient, reversal_ramp
from bdx_desktop.networks.familiarity import KnownShapes, spectral_shape
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.networks.published import Published
from bdx_desktop.networks.threads import use_threads
from bdx_desktop.networks.voting import voting_windows
from bdx_desktop.training.classifier_loop import class_loss
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.steps import reduced_precision
from bdx_desktop.training.tuning.device import best_device, descend
from bdx_desktop.training.tuning.rounds import CHANCE, Round, chance_of_gain, counted, rounds
from bdx_desktop.training.windows import Augmentation, Windows

_STEPS = 400
_BATCH = 24
_LEARNING_RATE = 2e-3
_MOST_CHECKS = 3
_ALIGNMENT_WEIGHT = 0.3
_LEAST_ACCURACY = 0.8
_FAMILIAR_MARGIN = 1.3
_MOST_FAMILIAR_DB = 4.0
# With a few bearings a network would learn each one's resonances and speed. This leaves it only the
# pattern of the impacts.
_AUGMENTATION = Augmentation(tone_db=10, lowest_snr_db=10, stretch=2.5)
_PACES_PER_BATCH = 6


class _PacedFrontEnd(FrontEnd):
    """Plays a stretched window faster or slower, so that it has the usual length."""

    def inputs(self, windows: Array) -> Tensor:
        return super().inputs(resampled(windows, self.window, 2 * self.top_hz / self.rate_hz))


@dataclass(frozen=True, eq=False)
class Clip:
    """A recording's usable windows, at the network's rate."""

    specimen: Specimen
    time_s: Array
    windows: Array
    record: Record

    @classmethod
    def of(cls, specimen: Specimen, front: FrontEnd) -> "Clip":
        signal = specimen.signal
        assert signal.sample_rate_hz
        time_s, windows = voting_windows(front, signal.samples, signal.sample_rate_hz)
        # An unlabelled recording is marked as remote, which gives it no class.
        record = Record(
            specimen.name,
            signal.name,
            signal.samples,
            signal.sample_rate_hz,
            specimen.label or Verdict.INCONCLUSIVE,
            rig="",
            bearing_id=specimen.bearing,
            condition="",
            fault_size="",
            remote=specimen.label is None,
        )
        return cls(specimen, time_s, windows, record)

    @property
    def bearing(self) -> object:
        return self.specimen.bearing.casefold() or self


def tune_classifier(
    start: Published,
    specimens: Sequence[Specimen],
    options: TuningOptions,
    progress: Progress = SILENT,
    on_loss: LossListener | None = None,
) -> tuple[Published, Validation]:
    """Specimens without a label are aligned with the others, as in DANN."""
    clips = []
    for done, specimen in enumerate(specimens):
        progress.report(0.03 * done / len(specimens), f"Preparing {specimen.name}")
        clips.append(Clip.of(specimen, start.front))
    folds = _folds([clip for clip in clips if clip.specimen.label])
    planned = rounds(len(folds), options, progress.part(0.03, 1), on_loss)

    def fitted_without(plan: tuple[list[Clip], Round]) -> Published:
        left_out, round_ = plan
        kept = [clip for clip in clips if clip not in left_out]
        # An operation that is split over every core waits for whichever the window is using.
        return fitted(start, kept, replace(round_, threads=max(1, (CORES - 1) // len(planned))))

    *checks, final = on_every_core(fitted_without, list(zip([*folds, []], planned, strict=True)))
    tested = {clip: model for fold, model in zip(folds, checks, strict=True) for clip in fold}
    seen = {c: (probabilities(start, c), probabilities(tested[c], c)) for c in clips if c in tested}
    return familiar_with(final, clips), _judged(seen)


def probabilities(model: Published, clip: Clip) -> Array:
    """`[window, verdict]`."""
    use_threads()
    return by_verdict(model.front.probabilities(model.network, clip.windows), model.classes)


def fitted(start: Published, clips: Sequence[Clip], round_: Round) -> Published:
    # A logarithmic scalogram brings up the noise floor, which changes with the speed.
    start = replace(start, front=replace(start.front, logarithmic=False))
    device, front = best_device(), _PacedFrontEnd(**asdict(start.front))
    network = copy.deepcopy(start.network).to(device).requires_grad_().train()
    groups = [[clip.record for clip in clips if clip.record.remote == remote] for remote in (False, True)]
    rng = np.random.default_rng(round_.options.seed)
    streams = [
        Windows(records, (0, 1), front, start.classes).batches(_BATCH // _PACES_PER_BATCH, _AUGMENTATION, rng)
        for records in groups
        if records
    ]
    head = network.get_submodule("classifier")
    width = next(layer for layer in head.modules() if isinstance(layer, nn.Linear)).in_features
    discriminator = _discriminator(width, round_.options.seed).to(device)
    features: list[Tensor] = []

    def loss(done: float, _rng: np.random.Generator) -> Tensor:
        drawn = [next(stream) for stream in streams for _ in range(_PACES_PER_BATCH)]
        inputs, labels = (torch.cat(parts).to(device) for parts in zip(*drawn, strict=True))
        features.clear()
        with reduced_precision():
            total = class_loss(network(inputs)[:_BATCH], labels[:_BATCH])
        if len(streams) == 1:
            return total
        guesses = discriminator(ReverseGradient.apply(features[0].float(), reversal_ramp(done)))
        is_new = (torch.arange(len(inputs), device=device) >= _BATCH).long()
        return total + _ALIGNMENT_WEIGHT * functional.cross_entropy(guesses, is_new)

    parameters = [*network.parameters(), *discriminator.parameters()]
    with head.register_forward_pre_hook(lambda _, inputs: features.append(inputs[0])):
        descend(network, parameters, loss, _LEARNING_RATE, round_.steps(_STEPS), round_)
    return replace(start, network=network.cpu().eval().requires_grad_(False))


def _discriminator(width: int, seed: int) -> nn.Module:
    """With torch's usual starting weights, from a generator that no other thread draws on."""
    generator, layers = torch.Generator().manual_seed(seed), (nn.Linear(width, 128), nn.Linear(128, 2))
    for layer in layers:
        for parameter in layer.parameters():
            nn.init.uniform_(parameter, -(layer.in_features**-0.5), layer.in_features**-0.5, generator)
    return nn.Sequential(layers[0], nn.ReLU(), layers[1])


def _folds(labelled: Sequence[Clip]) -> list[list[Clip]]:
    """Whole bearings, dealt out so that every check still has each condition to learn from."""
    bearings: dict[object, list[Clip]] = {}
    for clip in sorted(labelled, key=lambda clip: str(clip.specimen.label)):
        bearings.setdefault(clip.bearing, []).append(clip)
    folds: list[list[Clip]] = [[] for _ in range(_MOST_CHECKS)]
    for clips in bearings.values():
        for fold in sorted(folds, key=len):
            remaining = {clip.specimen.label for clip in labelled if clip not in (*fold, *clips)}
            if remaining >= {clip.specimen.label for clip in clips}:
                fold += clips
                break
    return [fold for fold in folds if fold]


def _judged(seen: dict[Clip, tuple[Array, Array]]) -> Validation:
    from scipy.special import bdtrc

    if not seen:
        sentence = "With one bearing for each condition, the new model could not be validated."
        return Validation((), None, None, False, sentence)
    trials = [_trial(clip, *pair) for clip, pair in seen.items()]
    right = np.array(
        [[VERDICTS[each.mean(0).argmax()] == clip.specimen.label for each in seen[clip]] for clip in seen]
    )
    before, after = map(float, right.mean(0))
    gains: dict[object, list[float]] = {}
    for clip, trial in zip(seen, trials, strict=True):
        gains.setdefault(clip.bearing, []).append(trial.error_before - trial.error_after)
    chance = chance_of_gain([float(np.mean(each)) for each in gains.values()])
    commonest = max(Counter(clip.specimen.label for clip in seen).values()) / len(seen)
    by_guessing = bdtrc(round(after * len(gains)) - 1, len(gains), min(commonest, 1 - 1e-9))
    if after <= before:
        doubt = "which is no gain"
    elif after < _LEAST_ACCURACY:
        doubt = "which is too few to rely on"
    elif chance is None or max(chance, by_guessing) > CHANCE:
        doubt = "but with so few bearings that could be luck"
    else:
        doubt = ""
    sentence = (
        f"Of {counted(len(seen), 'recording')} from bearings left out of training, the new model names "
        f"{right[:, 1].sum()} correctly and the old one {right[:, 0].sum()}, "
        f"{doubt or 'a gain that luck is unlikely to explain'}."
    )
    return Validation(tuple(trials), before, after, not doubt, sentence, chance)


def _trial(clip: Clip, *probabilities: Array) -> Trial:
    assert clip.specimen.label
    before, after = (each[:, VERDICTS.index(clip.specimen.label)] for each in probabilities)
    errors = 1 - float(before.mean()), 1 - float(after.mean())
    return Trial(clip.specimen.name, clip.time_s / 3600, np.ones(len(before)), before, after, *errors)


def familiar_with(model: Published, clips: Sequence[Clip]) -> Published:
    """It now knows these recordings alone, and whatever is as near to one as they are to each other."""
    known, verdicts = KnownShapes(len(clips)), [fault.verdict for fault in model.classes]
    for index, clip in enumerate(clips):
        label = clip.specimen.label or VERDICTS[probabilities(model, clip).mean(0).argmax()]
        known.shapes[index], known.labels[index] = spectral_shape(clip.windows), verdicts.index(label)
    nearest_db = [known.distances_db(shape).sort().values[1].item() for shape in known.shapes]
    within_db = np.clip(_FAMILIAR_MARGIN * np.median(nearest_db), model.familiar_within_db, _MOST_FAMILIAR_DB)
    return replace(model, known=known, familiar_within_db=round(float(within_db), 2))
