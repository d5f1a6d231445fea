"""Submitting, running, recovering and streaming a turn."""
