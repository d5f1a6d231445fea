"""What the apps above this one can listen for. For a turn, see `tutor.turns.hooks`."""

from django.dispatch import Signal

danger_told = Signal()  # with `disclosure`, inside the transaction that stores it
exam_ended = Signal()  # with `exam_id`, once its text is kept. It may be sent again
# With `mark`, inside the transaction that returns it. One that is taken back is returned again.
mark_returned = Signal()
minute_passed = Signal()  # in each web process, for chores that can wait so long
models_wanted = Signal()  # a receiver returns the name and the Setup of each study that is running
# With `submission`, inside the transaction that stores it. Not sent for a teacher's preview.
work_handed_in = Signal()
work_started = Signal()  # with a pupil's `work`, inside the transaction that makes it
