"""What a user of gpucl would otherwise run."""
