"""Talking to language models. Imports no Django."""
