"""The demonstration class. Filling it calls no model, and every part says that it is simulated."""
