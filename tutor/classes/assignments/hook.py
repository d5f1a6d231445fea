"""Holding each turn to the help that the teacher chose."""

from dataclasses import replace

from tutor.drafts.assigned import assignment_of, check_no_class_exam, has_no_tutor, rounds_used
from tutor.models import ClassTask, Turn
from tutor.pipeline.terms import GET_FEEDBACK, ClassRules, Request
from tutor.turns.hooks import TurnHook
from tutor.web.refusals import OverLimit

Help = ClassTask.Help
NO_CHAT = {
    Help.LANGUAGE.value: (
        "On this assignment the tutor only checks your English. Choose Check my English."
    ),
    Help.NONE.value: "Your teacher wants you to write this assignment without the tutor’s help.",
}
NO_ROUNDS_LEFT = "You have used all the rounds of feedback for this assignment. Your text is safe."


class AssignmentHook(TurnHook):
    def admit(self) -> None:
        conversation = self.turn.conversation
        if self.turn.stage == "support":  # the help contacts are no help with the writing
            return
        check_no_class_exam(conversation.owner_id)
        if has_no_tutor(conversation):
            raise OverLimit(NO_CHAT[Help.NONE])
        # A study's arm runs as it was frozen.
        if self.turn.setup_id or (task := assignment_of(conversation)) is None:
            return
        if task.help in NO_CHAT:
            raise OverLimit(NO_CHAT[task.help])
        # The conversation is locked, and this turn is among those that are counted.
        is_a_round = self.turn.message == GET_FEEDBACK
        if is_a_round and task.feedback_rounds and rounds_used(conversation) > task.feedback_rounds:
            raise OverLimit(NO_ROUNDS_LEFT)
        self._choose_condition(self._rules(task))

    def add_to_request(self, request: Request) -> Request:
        task = ClassTask.objects.filter(work__conversation=self.turn.conversation_id).first()
        if task is None or self.turn.setup_id:
            return request
        rules = self._rules(task)
        steps_off = request.steps_off if rules.gives_feedback else frozenset({"assess"})
        return replace(request, class_rules=rules, steps_off=steps_off)

    def _rules(self, task: ClassTask) -> ClassRules:
        return ClassRules(
            focus=task.focus,
            shows_score=task.show_scores,
            gives_feedback=not task.feedback_rounds or self.turn.message == GET_FEEDBACK,
            questions_only=task.help == Help.QUESTIONS,
        )

    def _choose_condition(self, rules: ClassRules) -> None:
        """MetaCrit's doubts are feedback on the draft, and nothing checks `zero-shot`'s reply."""
        is_unchecked = self.turn.condition == "zero-shot" and not rules.shows_score
        if rules.questions_only or not rules.gives_feedback or is_unchecked:
            self.turn.condition = "multi-agent"
            Turn.objects.filter(id=self.turn.id).update(condition=self.turn.condition)
