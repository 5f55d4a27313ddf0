"""Works the real window at random: `python -m tests.abuse.driver`."""
