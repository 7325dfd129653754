"""The only writer of rollups, and of each run's standing: its current outcome and verdict.

Whatever can change one of them calls `regrade`, which computes the standing again from what
is stored. That is why the order in which runs, items and labels arrive never matters.
"""

from demur.grading.changes import delete_runs, grade_new_runs, insert_runs, regrade_later, revise
from demur.grading.regrade_jobs import (
    JOB_HANDLERS,
    catch_up,
    finish_upgrade,
    queue_regrade,
    regrade,
    regrade_in_turns,
)
