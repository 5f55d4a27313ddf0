"""From runs or recordings to a tested model that is ready to save."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.tuning import Concern, Goal, Life, LossListener, Specimen, TuningOptions, Validation
from bdx_desktop.networks.cards import bundled_names, read_card
from bdx_desktop.networks.hours import Calibration
from bdx_desktop.networks.model_store import Packed, save_to_folder
from bdx_desktop.training.tuning.life import case_for, tune_life, tuner_for
from bdx_desktop.training.tuning.rounds import counted
from bdx_desktop.workflows.tuning.checks import ONSETLESS, check_lives, check_specimens, lacking, trimmed

Item = TypeVar("Item", Life, Specimen)


@dataclass(frozen=True, eq=False)
class Tuning:
    """`notes` say what was left out, and what the check does not cover."""

    goal: Goal
    model: Packed
    validation: Validation
    used: int
    notes: tuple[str, ...]

    @property
    def recommended(self) -> bool:
        return self.validation.recommended

    @property
    def scores(self) -> dict[str, Any]:
        return dict(self.model.card.scores)

    def save(self, folder: str | Path) -> None:
        """The model takes the folder's name, unless that would pass it off as a bundled one."""
        name = Path(folder).resolve().name
        name = f"{name} (tuned)" if name.casefold() in bundled_names() else name
        save_to_folder(self.model.named(name), Path(folder))


def starting_card(goal: Goal, options: TuningOptions) -> ModelCard:
    card = read_card(options.model or goal.models[0])
    if card.tuned_from:
        raise ModelError(
            f"{card.name} is already tuned, and may have seen the bearings that the check leaves out. "
            f"Start from {card.tuned_from} with both the earlier and the new data."
        )
    if card.config.get("architecture") not in goal.models:
        raise ModelError(f"{card.name} cannot be tuned for this. Use one of: {', '.join(goal.models)}.")
    return card


def tune_on_lives(
    lives: Sequence[Life],
    options: TuningOptions,
    progress: Progress = SILENT,
    on_loss: LossListener | None = None,
) -> Tuning:
    card = starting_card(Goal.LIFE, options)
    concerns = check_lives(lives, card.config["architecture"], progress.part(0, 0.02))
    usable, notes = _sorted_out(lives, concerns)
    if not usable and not set(ONSETLESS) & set(concerns):
        raise SettingError(" ".join(["There is no run to learn from.", *notes]))
    tuner = tuner_for(options.model or card.name)
    lessons = [
        tuner.lesson(case_for(life, str(index)), progress.part(0.02, 0.4).step(index, len(usable)))
        for index, life in enumerate(usable)
    ]
    tuned = tune_life(tuner, lessons, Calibration.of(card), options, progress.part(0.4, 1), on_loss)
    survivors = [life.name for life in usable if not life.failed]
    if survivors:
        notes.append(f"Used only as a lower bound on life, having not failed: {', '.join(survivors)}.")
    if not usable:
        notes.append(f"Nothing could be learned, so the model forecasts as {card.name} does.")
    described = replace(
        card,
        tasks=["forecast"],
        summary=f"Remaining life: {card.name}, tuned on {counted(len(usable), 'run')}.",
        data="; ".join(f"{life.name} ({'failed' if life.failed else 'survived'})" for life in usable),
        preprocessing=f"That of {card.name}."
        + " The time since the onset counts as well." * (card.config["architecture"] == "trend"),
        limits=["It is meant for machines like those that it was tuned on, measured in the same way."],
        config={**card.config, "hours": asdict(tuned.calibration)},
    )
    model = _packed(described, tuner.stored(tuned.model), tuned.validation, "rmse", options)
    return Tuning(Goal.LIFE, model, tuned.validation, len(usable), tuple(notes))


def tune_on_specimens(
    specimens: Sequence[Specimen],
    options: TuningOptions,
    progress: Progress = SILENT,
    on_loss: LossListener | None = None,
) -> Tuning:
    """Any without a label are aligned with the rest."""
    from bdx_desktop.networks.published import load_published
    from bdx_desktop.training.tuning.classifier import tune_classifier

    goal = Goal.FAULTS if all(specimen.label for specimen in specimens) else Goal.ALIGN
    card = starting_card(goal, options)
    specimens = [replace(specimen, signal=trimmed(specimen.signal)) for specimen in specimens]
    usable, notes = _sorted_out(specimens, check_specimens(specimens, goal))
    if reason := lacking(usable, goal):
        raise SettingError(" ".join([reason, *notes]))
    start = load_published(options.model or card.name)
    tuned, validation = tune_classifier(start, usable, options, progress, on_loss)
    limits = _classifier_limits(usable, validation)
    described = replace(
        tuned.described(),
        tasks=["diagnose"],
        summary=f"Fault finding: {card.name}, tuned on {counted(len(usable), 'recording')}.",
        data="; ".join(f"{each.name} ({each.label or 'unlabelled'})" for each in usable),
        limits=limits,
    )
    config = {key: value for key, value in described.config.items() if key != "hours"}
    described = replace(described, config=config | {"rig": "your machine"})
    model = _packed(described, tuned.weights(), validation, "accuracy", options)
    return Tuning(goal, model, validation, len(usable), (*notes, *limits))


def _classifier_limits(usable: Sequence[Specimen], validation: Validation) -> list[str]:
    def words(specimens: Sequence[Specimen]) -> set[str]:
        return {each.label.replace("_", " ") for each in specimens if each.label}

    tested = {trial.name for trial in validation.trials}
    limits = [f"It can name only what it was shown: {', '.join(sorted(words(usable)))}."]
    if untested := words(usable) - words([each for each in usable if each.name in tested]):
        limits.append(f"Not checked, for want of a second bearing: {', '.join(sorted(untested))}.")
    if not all(each.label for each in usable):
        limits.append("The check cannot cover the new speed or load, whose recordings have no labels.")
    return limits


def _sorted_out(items: Sequence[Item], concerns: Sequence[Concern | None]) -> tuple[list[Item], list[str]]:
    pairs = list(zip(items, concerns, strict=True))
    notes = [f"{item.name}{' was not used' * c.leaves_out}: {c.message}" for item, c in pairs if c]
    return [item for item, concern in pairs if not (concern and concern.leaves_out)], notes


def _packed(
    card: ModelCard, weights: bytes, validation: Validation, measure: str, options: TuningOptions
) -> Packed:
    scores = {
        f"{measure}_before": validation.before,
        f"{measure}_after": validation.after,
        "recommended": validation.recommended,
        "validated_on": len(validation.trials),
        "p_value": validation.p_value,
        "summary": validation.sentence,
    }
    digest = hashlib.sha256(weights).hexdigest()
    rebuild = f"bdx finetune --model {card.name} --seed {options.seed} --effort {options.effort:g}"
    card = replace(
        card, version=digest[:8], tuned_from=card.name, rebuild=rebuild, readings=[], scores=scores
    )
    return Packed(replace(card, weights_sha256=digest), weights)
