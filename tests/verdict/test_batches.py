import subprocess
import sys
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest

import bdx_desktop as bdx
from bdx_desktop import Verdict
from bdx_desktop.domain import cores
from bdx_desktop.domain.errors import Cancelled
from bdx_desktop.domain.progress import Progress
from bdx_desktop.workflows.diagnose import add_opinions


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(cores, "CORES", 4)


def test_every_core_works_at_once_and_the_order_holds():
    all_four = Barrier(4, timeout=60)
    assert list(cores.on_every_core(lambda item: (all_four.wait(), item)[1], range(20))) == list(range(20))


@pytest.mark.parametrize(("size", "most_ahead"), [(0, 17), (10**9, 2)])
def test_a_batch_stays_close_to_its_reader(size, most_ahead):
    taken = []
    results = cores.on_every_core(str, (taken.append(each) or each for each in range(999)), lambda _: size)
    assert next(results) == "0"
    assert len(taken) == most_ahead


def test_cancelling_stops_the_work_that_is_under_way():
    def work(item, progress):
        if item == 3:
            progress.cancel()
        progress.cancelled.wait(60)
        progress.report(0)

    with pytest.raises(Cancelled):
        list(cores.with_progress(work, range(99), Progress(), str))


def test_a_batch_gives_each_source_its_own_answer(waveform, signal_of, tmp_path):
    orders = (3.585, None, 5.415) * 3
    signals = [signal_of(waveform(order, per_turn=1, seed=seed)) for seed, order in enumerate(orders)]
    first, gone, *rest = bdx.diagnose_many([signals[0], tmp_path / "gone.csv", *signals[1:]], unit="m/s^2")
    assert "gone.csv" in str(gone)
    together = [each.headline for each in (first, *rest)]
    alone = [bdx.diagnose(signal, unit="m/s^2").headline for signal in signals]
    assert [each.verdict for each in together] == [
        Verdict.OUTER_RACE,
        Verdict.HEALTHY,
        Verdict.INNER_RACE,
    ] * 3
    for ours, its in zip(together, alone, strict=True):
        assert ours.levels == its.levels
        assert [o.confidence for o in ours.opinions] == pytest.approx([o.confidence for o in its.opinions])


def test_one_channel_is_judged_beside_its_neighbours(waveform, signal_of):
    near = signal_of(waveform(3.585, impact_g=3), name="near", position="drive end")
    far = signal_of(waveform(3.585, impact_g=0.7, seed=1), name="far", position="fan end")
    [heard] = bdx.diagnose(bdx.Recording("motor", (near, far)), channel="far").diagnoses
    assert (heard.signal.name, heard.verdict) == ("far", Verdict.INCONCLUSIVE)
    assert "drive end" in heard.reason
    assert bdx.diagnose(replace(far, position="")).headline.verdict is Verdict.OUTER_RACE


def test_networks_that_do_not_know_a_signal_need_not_be_asked(waveform, signal_of):
    first = bdx.diagnose(signal_of(waveform(3.585)), model="envelope")
    assert [each.counted for each in add_opinions(first).headline.opinions] == [True, False, False]
    assert add_opinions(first, familiar_only=True).headline is first.headline


def test_the_envelope_verdict_does_not_wait_for_torch(waveform, tmp_path):
    np.save(tmp_path / "outer.npy", waveform(3.585))
    script = (
        "import sys, numpy, bdx_desktop as bdx\n"
        "signal = bdx.Signal('a', numpy.load('outer.npy'), 12000, shaft_rpm=1770)\n"
        "print(bdx.diagnose(signal, bearing='6205', model='envelope').headline.verdict)\n"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split() == [
        b"outer_race",
        b"False",
    ]
