"""Working out what an agent did, when it was not posted: offline, and as pure functions."""

from demur.detection.outcomes import Detector
from demur.detection.prose import judge_text

__all__ = ["Detector", "judge_text"]
