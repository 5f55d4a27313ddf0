"""Adapts a trained model to one kind of machine, and tests the result on bearings that it did not see."""
