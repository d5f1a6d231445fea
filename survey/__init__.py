"""Studies: their design, participants, results and exports."""
