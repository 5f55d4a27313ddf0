"""One module per bundled model; `bdx train NAME` calls its `train(job, progress)`."""
