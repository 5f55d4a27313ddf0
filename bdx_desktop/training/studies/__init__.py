"""One module per published table; `bdx evaluate --study NAME` calls its `run(job, progress)`."""
