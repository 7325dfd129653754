"""Detecting a run's outcome when it was not posted. Pure functions, with no model."""

from demur.detection.outcomes import Detector
from demur.detection.prose import judge_text
