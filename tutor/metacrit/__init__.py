"""MetaCrit's four agents, for any question. Imports no Django."""

from tutor.metacrit.agents import Agents, Examination, examine
from tutor.metacrit.answers import Concern, RawAnswer, Review, Synthesis

__all__ = ["Agents", "Concern", "Examination", "RawAnswer", "Review", "Synthesis", "examine"]
