"""The rules behind `tutor.pipeline.checks`."""
