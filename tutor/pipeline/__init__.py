"""The writing agents and the three conditions. Imports no Django."""
