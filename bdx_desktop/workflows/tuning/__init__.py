"""Fine-tuning, as the wizard, the command line and the API all run it."""
