"""The one trainer: stages, validation, early stopping, checkpoints and resuming."""
