"""Fine-tuning of each life model on three runs, and of the default classifier, up to the saved model."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.harness import API, COMMAND_LINE, WINDOW, Case, Timing, command_timing, home, seconds_of
from benchmarks.simulated_runs import write_matrix
from benchmarks.stopwatch import peak_mb

# The wizard's "Quick". The usual effort takes 3.3 times the steps.
EFFORT = 0.3


@dataclass(frozen=True)
class Lists:
    runs: Path
    about_runs: str
    recordings: Path
    about_recordings: str


def lists(folder, size, seed):
    import numpy as np
    from scipy.io import savemat

    from bdx_desktop.domain.diagnosis import Verdict
    from bdx_desktop.simulation.demo import motor_waveform
    from bdx_desktop.workflows.demo import DEMO_BEARING

    rng, times = np.random.default_rng(seed), 10 if size == "large" else 1
    runs = [f"{write_matrix(folder / f'{n}.h5', rng, 400 * times, 4096).name},yes" for n in range(3)]
    recordings = []
    for number, fault in enumerate((None, Verdict.OUTER_RACE, Verdict.INNER_RACE) * 3 * times):
        samples = motor_waveform(DEMO_BEARING, 1480, 12_000, 4, fault, 5, rng.integers(2**31))
        savemat(folder / f"{number}.mat", {"acc": samples, "Fs": 12_000})
        recordings.append(f"{number}.mat,{fault or Verdict.HEALTHY}")
    (folder / "runs.csv").write_text("\n".join(["path,failed", *runs]))
    (folder / "recordings.csv").write_text("\n".join(["file,label", *recordings]))
    about_runs, about_recordings = f"3 runs of {400 * times:,} snapshots", f"{len(recordings)} recordings"
    return Lists(folder / "runs.csv", about_runs, folder / "recordings.csv", about_recordings)


def life_models(lists):
    import bdx_desktop as bdx

    for model in ("trend", "dann-lstm", "ms-convlstm"):
        seconds = seconds_of(partial(bdx.fine_tune, lists.runs, out=home() / model, model=model))
        yield Timing(f"Tune {model}, {lists.about_runs}", seconds, peak_mb=peak_mb())


def classifier(lists):
    import bdx_desktop as bdx

    seconds = seconds_of(
        partial(bdx.fine_tune, recordings=lists.recordings, out=home() / "own", effort=EFFORT)
    )
    yield Timing(f"Tune the classifier, quick, {lists.about_recordings}", seconds)


def command(lists):
    yield command_timing(
        f"bdx finetune, {lists.about_runs}", "finetune", "--runs", lists.runs, "--name", "Life"
    )
    options = "--recordings", lists.recordings, "--name", "Faults", "--effort", EFFORT
    yield command_timing(f"bdx finetune, quick, {lists.about_recordings}", "finetune", *options)


def wizard(lists):
    from bdx_desktop.domain.tuning import Goal
    from bdx_desktop.networks.cards import local_names
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    desk = window.model_desk

    def timed(start):
        return window_timing("", start, lambda: window.workers.idle)

    def clicked_through(job, goal, listing):
        steps = {"opening": timed(desk.fine_tune)}
        wizard = desk.wizard
        wizard.goal_page.goals[goal].click()
        wizard.goal_page.effort.setCurrentText("Quick")
        wizard.next()
        steps["Data"] = timed(partial(wizard.data_page.add_list, listing))
        while wizard.currentPage() is not wizard.save_page:
            name = wizard.page(wizard.nextId()).step
            assert wizard.currentPage().isComplete()
            steps[name] = timed(wizard.next)
        steps["saving"] = timed(wizard.accept)
        worst = max(steps, key=lambda name: steps[name].stall_ms)
        seconds = sum(step.seconds for step in steps.values())
        return Timing(job, seconds, stall_ms=steps[worst].stall_ms, note=f"longest stall: {worst}")

    yield clicked_through(f"Wizard, {lists.about_runs}", Goal.LIFE, lists.runs)
    yield clicked_through(f"Wizard, quick, {lists.about_recordings}", Goal.FAULTS, lists.recordings)
    assert len(local_names()) == 2
    yield window_timing("Open the Models page", desk.show_models, lambda: window.workers.idle)
    window.close()


CASES = [
    Case(API, life_models, lists),
    Case(API, classifier, lists),
    Case(COMMAND_LINE, command, lists),
    Case(WINDOW, wizard, lists),
]
