"""The grade of an answer against a golden item's references, and the reason for it."""

from demur.grading.answers.grade import Grade, grade_answer
