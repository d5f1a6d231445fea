"""What the desk adds to a turn, and what it keeps of one."""

from dataclasses import replace

from tutor.backends.database import retry_while_down
from tutor.drafts import estimates, plans, points
from tutor.drafts.features import SHOW_FIXES, features_of
from tutor.drafts.gathering import errors_in
from tutor.drafts.memory import with_memory
from tutor.drafts.notes import allowed_notes
from tutor.drafts.versions import NotedVersion, noted_version
from tutor.models import Conversation
from tutor.pipeline.terms import Outcome, Request
from tutor.turns.detector import errors_so_far
from tutor.turns.hooks import TurnHook


class DeskHook(TurnHook):
    """The notes, the memory, the plan, what changed, and whether the reply may give fixes."""

    def add_to_request(self, request: Request) -> Request:
        turn, conversations = self.turn, Conversation.objects.select_related("setup")
        conversation = conversations.filter(id=turn.conversation_id).first()
        if conversation is None:
            return request
        features = features_of(conversation)
        latest = conversation.versions.last()
        notes = list(allowed_notes(latest, features)) if latest else []
        request = replace(
            request,
            show_fixes=SHOW_FIXES in features,
            points=points.points_of(turn, conversation, notes, features),
        )
        if turn.condition != "zero-shot":  # it stays the paper's single agent
            request = with_memory(request, turn) if "memory" in features else request
            request = plans.with_plan(request, turn) if "plan" in features else request
        if latest is None or "versions" not in features:
            return request
        if turn.setup_id and not turn.draft.strip():
            return request
        return replace(request, last_version=latest.text, last_errors=errors_in(notes))

    def store(self, outcome: Outcome) -> None:
        if outcome.discussed:
            points.close_if_withdrawn(outcome.discussed)
        if outcome.planned:
            plans.add(self.turn.conversation_id, outcome.planned)


class VersionHook(TurnHook):
    """The learner's estimate of the score and, after Get feedback, the version with its notes."""

    noted: NotedVersion | None = None

    async def prepare(self, request: Request, outcome: Outcome) -> None:
        if outcome.assessment:
            from_the_chat = outcome.extracted_draft or request.earlier_draft
            text = request.draft if request.draft.strip() else from_the_chat
            outcome.estimate = await retry_while_down(estimates.that_counts, self.turn, text)
        self.noted = await noted_version(self.turn, outcome, errors_so_far)

    def store(self, outcome: Outcome) -> None:
        if self.noted:
            self.noted.save()
