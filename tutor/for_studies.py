"""What `survey` may use of the tutor's features.

It imports the shared floors directly, and all else from here. So a feature's own modules can change
without a search through the studies. The import rules in pyproject.toml list those floors.
"""

from tutor.backends.database import claim_oldest, in_database, storable
from tutor.classes.access import class_for, classes_of
from tutor.classes.assignments import times
from tutor.classes.assignments.status import statuses
from tutor.classes.people.teachers import pass_on_classes
from tutor.classes.pupils import class_data_of
from tutor.drafts import memory
from tutor.drafts.assigned import hides_scores, is_study_coursework
from tutor.drafts.features import FOR_STUDIES, SHOW_FIXES, features_of
from tutor.drafts.notes import kinds_for, without_fixes
from tutor.drafts.presence import BREAK_SECONDS, MAX_PASTES, paste_sizes
from tutor.language.scorer.process import ScorerProcess
from tutor.llm.calls import ModelError
from tutor.llm.prompts import Prompts
from tutor.operating.retention import RULES, Rule
from tutor.pipeline import rewording
from tutor.pipeline.assess import MIN_SOURCE_WORDS
from tutor.pipeline.prompts import shipped
from tutor.pipeline.step_kinds import Facts, StepKind
from tutor.pipeline.turn import ABOUT_A_DRAFT
from tutor.project.address import site_url
from tutor.safeguarding import contacts, door
from tutor.safeguarding.outbox import queue_alert, queue_reminder
from tutor.turns import actions, hooks
from tutor.turns.limits.learners import until_tomorrow
from tutor.turns.limits.tokens import day_is_spent, tokens_spent
from tutor.turns.model import current_endpoint, endpoints_by_name, provider_of, shutdown_of
from tutor.turns.profile import build_profile
from tutor.turns.scorer import SPARE_WORK
from tutor.turns.treatment import FROM_THE_SERVER, PARTS, changes_since, pipeline_now
from tutor.turns.waits import Pace
