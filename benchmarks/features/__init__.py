"""A module for each feature, with its `CASES`.

They import BDX and its libraries inside their functions: the runner must stay small, since each case's
peak memory starts at the runner's size.
"""
