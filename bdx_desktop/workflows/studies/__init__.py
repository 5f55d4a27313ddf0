"""Studies of the whole verdict, laid out like those in `training.studies`."""
