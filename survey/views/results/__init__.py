"""The dashboard, transcripts, rating and planning."""
