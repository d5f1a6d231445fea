"""Measuring reasoning methods, and the tutor itself, on any model. Imports no Django."""
