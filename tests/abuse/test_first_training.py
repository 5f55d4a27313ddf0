import subprocess
import sys
import textwrap


def test_the_first_training_leaves_no_cycle_for_the_window_to_freeze():
    code = """
        import gc, weakref
        from types import SimpleNamespace
        import torch
        from bdx_desktop.domain.tuning import TuningOptions
        from bdx_desktop.training.tuning.device import descend

        gc.disable()
        network = torch.nn.Linear(1, 1)
        round_ = SimpleNamespace(threads=1, options=TuningOptions(), report=print)
        descend(network, network.parameters(), lambda *_: network.weight.sum(), 0.1, 1, round_)
        network = weakref.ref(network)
        assert network() is None
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
