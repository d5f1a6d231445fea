"""Statistics and figures. Imports no Django."""
