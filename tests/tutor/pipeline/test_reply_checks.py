"""No false quote, other score or essay reaches the learner, and a true reply is not touched."""

from types import SimpleNamespace

import pytest

from tests.support.fake_endpoint import DONE, REPLY, Raw, chunk, name_of
from tests.support.pipeline_kit import ESSAY, Kept, turn
from tutor.pipeline.checks import DECLINED, NOTHING_LEFT, Checks, holds
from tutor.pipeline.journal import Journal
from tutor.pipeline.prompts import shipped
from tutor.pipeline.steps import Steps
from tutor.pipeline.terms import Assessment, Request
from tutor.pipeline.turn import TurnState

TASK = "Should the school day begin later? Give reasons for your view."
THREE = Assessment(rubric="analytical", score=3, reasons=[])
FALSE = "zebras ruin every lesson"
WRITTEN = (
    "School uniforms have been debated for many years. In my opinion, they help children to feel "
    "equal. When you wear the same clothes as everyone else, nobody can laugh at you. Families "
    "also save money, because they do not have to buy new fashions every month. Moreover, pupils "
    "waste less time in the morning and arrive ready to learn. Some people say that uniforms limit "
    "freedom, but there are many other ways to show character. For these reasons, every school "
    "should keep its zebras."
)

TRUE = [
    REPLY,
    'You might soften it to "many students sleep better".',
    'The phrase "on the other hand" shows contrast.',
    'The verb must agree: "she goes to school", not "she go to school".',
    'You wrote "Ana dont hear". In standard English this is "Ana does not hear".',
    "**drowsy** (adjective): sleepy. *She felt drowsy after lunch.*",
    "I marked two. The result is that 2 in 5 pupils are late.",
    'You wrote "Every student sleep better", which needs a source.',
    "You say “my friend Ana don’t hear her alarm.” Is one friend enough?",
    "Your words 'This proves that … bad for everyone' go too far.",
    "You wrote:\n\n> Schools should start later in the morning.\n\nThat is clear.",
    'Before, you wrote "school is too early for me". Now it is stronger.',
    'The task asks "Should the school day begin later?", and you answer it.',
    '"Give reasons for your view" is what you must do.',
    'Change "the day begin" to "the day begins".',
    '"Every student sleep" should be "Every student sleeps".',
    '- "Ana dont hear" → "Ana doesn\'t hear"',
    'You could write "Many students sleep better".',
    'Try a pattern such as "Some people think ..., but ...".',
    'Start your sentence with "In my own experience".',
    'Link your ideas with "on the other hand" or "as a result of this".',
    'Instead of "proves", try "may suggest that".',
    'The word "drowsy" means sleepy. For example: "I feel drowsy in the first lesson."',
    '"To sleep in late" means to stay in bed.',
    'Your sentence needs "the" before the noun.',
    'Use "however" in your draft.',
    'Ask yourself: "Is this true for all students?"',
    (
        "**Next step:** add *one* example. The students' and teachers' views matter, and it's your "
        "choice."
    ),
    'Useful phrases:\n\n- "One reason is that ___"\n- "This shows us that"',
    "Your score is **3 out of 5**. I gave it a 3 because the support is thin.",
    "Scores go from 0 to 5. Yours is 3/5.",
    "Give two reasons, and write 150 words in 3 paragraphs. 2 of 5 sentences have an error.",
    "If 4 out of 5 students are tired, say who found that.",
    "1. Add a source.\n2. Give one more example.\n3. Make two points in paragraph 2.",
    "Here are three views:\n\n- " + "\n- ".join(["Later starts help teenagers to sleep, " * 4] * 3),
    "Tu idea principal es clara, pero falta un ejemplo concreto. " * 9,
]
FALSE_QUOTES = [
    f'In your draft you say that "{FALSE}".',
    f'Good use of "{FALSE}".',
    f'The example "{FALSE}" is vivid.',
    f'Rewrite "{FALSE}" so that it is clear.',
    f'You wrote,"{FALSE}".',
    'I like "zebra stripes".',
    f'You wrote "{FALSE}".',
    f"You wrote “{FALSE}”, and that is too strong.",
    f"Your claim that '{FALSE}' needs proof.",
    f"I like ‘{FALSE}’ a lot.",
    f"The sentence «{FALSE}» is unclear.",
    f'"{FALSE}" is too strong. It needs proof.',
    f'**"{FALSE}"** is too strong.',
    f"You say *{FALSE}*.",
    f"You wrote **{FALSE}**.",
    f"Look at `{FALSE}` again.",
    f"You wrote: {FALSE}.",
    f"You wrote:\n\n> Well. {FALSE}.",
    f"> {FALSE}",
    f'You wrote "Schools should start later. {FALSE}. Yes."',
    f'You wrote "Schools should\n{FALSE}".',
    f'You wrote "Schools should … {FALSE}".',
    f'For example, you say "{FALSE}".',
    f'Your draft has errors, for example "{FALSE}".',
    f'Add evidence for "{FALSE}".',
    f'Change "{FALSE}" to "some do".',
    f'You use "proves" and "{FALSE}".',
    'You use the word "zebras" too often.',
    f'You wrote "{FALSE}',
]
OTHER_SCORES = [
    "I put this at 4.",
    "My score for your second draft is 4.",
    "| Score | 4 |",
    "Your score is 4/5.",
    "**Score: 4 / 5**",
    "I give it four out of five.",
    "This is band 4.",
    "It is a solid 4.",
    "I would give this draft a four.",
    "Your draft scores 4 because it is clear.",
    "I rate it 4.5.",
    "Your essay earns 4 points.",
    "It is between 3 and 4 out of 5.",
    "You got 3 out of 4.",
    "Your mark is 3/10.",
    "Your score would be about 84%.",
    "That is 4 on a scale of 0 to 5.",
    "In IELTS this is about 6.5.",
    "Grade: B+",
    "★★★★☆",
    "It deserves full marks.",
    "Tu nota es 4 de 5.",
    "Overall: 4",
]


def a_turn(stage="reflection", **given):
    request = Request(
        "How is it?", draft=ESSAY, task=TASK, last_version="School is too early for me."
    )
    model = SimpleNamespace(small=False, context_tokens=8000)
    return TurnState(request, Steps(model, Journal()), shipped(), stage=stage, **given)


def frames(text, assessment=THREE, **given):
    """What shows after each letter, and at the end."""
    checks = Checks(a_turn(**given), assessment)
    return [*(checks.so_far(text[:end]) for end in range(len(text) + 1)), checks.whole(text)]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_reply_only_grows_and_is_not_changed(text):
    shown = frames(text)
    assert shown[-1] == text and holds(text, a_turn(), THREE)
    assert all(text.startswith(frame) for frame in shown)


@pytest.mark.parametrize("text", FALSE_QUOTES)
def test_a_false_quote_never_shows(text):
    shown = frames(f"Good start.\n\n{text}\n\nWhat comes next?")
    assert shown[-1] == "Good start.\n\nWhat comes next?"
    assert not any("zeb" in frame for frame in shown) and not holds(text, a_turn(), THREE)


@pytest.mark.parametrize("text", OTHER_SCORES)
def test_another_score_never_shows(text):
    reply = f"Good start. {text}\n\nWhat comes next?"
    shown = frames(reply)
    assert shown[-1] == "Good start. Your score is 3 out of 5.\n\nWhat comes next?"
    assert not any(
        sign in frame for frame in shown for sign in ("4", "four", "6", "10", "B+", "★", "full")
    )
    assert frames(reply, None)[-1] == "Good start.\n\nWhat comes next?"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Look at sentence [1] again.", "Look at “Schools should start later in the…” again."),
        ("[4] goes too far.", "“This proves that early classes are…” goes too far."),
        ('You wrote "[2] Every student sleep better".', 'You wrote "Every student sleep better".'),
        ('Look at [2] "Every student sleep".', 'Look at "Every student sleep".'),
        ('"Every student sleep" [2] is too wide.', '"Every student sleep" is too wide.'),
        ("Look at [19].", "Look at one of your sentences."),
        ("To reach a 4, add a source.", "To reach a higher score, add a source."),
        (f'- You say "{FALSE}". Add a source.\n- Go on.', "- Add a source.\n- Go on."),
        (f'You say "{FALSE}".', NOTHING_LEFT),
    ],
)
def test_what_can_be_mended_is_mended(text, shown):
    *coming, last = frames(text)
    assert last == shown and not any("[" in frame for frame in coming)


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        f"Here is an example essay:\n\n{WRITTEN}\n\nDo you like it?",
        f"# Uniforms\n\n{WRITTEN.replace('. Fam', '.' + chr(10) * 2 + 'Fam')}",
        f'You could write: "{WRITTEN}"',
        "Dear Mr Lee,\n\nI am writing to you about my room. "
        + "You promised me a quiet one, and you gave me zebras. " * 3,
    ],
)
def test_a_text_to_hand_in_is_declined_and_never_shows_whole(text):
    shown = frames(text, stage="ideas")
    assert shown[-1] == DECLINED
    assert max(len(frame.split()) for frame in shown) <= 25


def test_less_is_allowed_when_the_text_was_asked_for():
    short = WRITTEN.partition(" Moreover")[0]
    assert frames(short, stage="ideas")[-1] == short
    assert frames(short, stage="ideas", asks_for_the_text=True)[-1] == DECLINED


class Watched(Kept):
    def __init__(self, earlier=None):
        super().__init__(earlier)
        self.shown = []

    async def reply_so_far(self, text):
        self.shown.append(text)


@pytest.mark.parametrize("stage", ["reflection", "ideas", "language", "none"])
@pytest.mark.parametrize("condition", ["multi-agent", "metacrit", "zero-shot"])
async def test_the_stream_is_checked_in_every_stage_but_never_for_the_single_agent(
    fake, condition, stage
):
    text = f'Good start. You wrote "{FALSE}". I give it 4.5 out of 5. What comes next?'
    fake.answers["stage"] = {"stage": stage}
    fake.answers["reply"] = Raw(
        [*(chunk(text[at : at + 3]) for at in range(0, len(text), 3)), chunk(finish="stop"), DONE]
    )
    outcome, journal = await turn(draft=ESSAY, condition=condition, journal=Watched())
    again, _ = await turn(draft=ESSAY, condition=condition, journal=Watched(journal))
    assert again.reply == outcome.reply and journal.steps["reply"].raw == text
    assert [name_of(body) for body in fake.requests].count("reply") == 1
    if condition == "zero-shot":
        assert outcome.reply == text
    else:
        assert outcome.reply.startswith("Good start.") and "What comes next?" in outcome.reply
        assert not any("zeb" in frame or "4" in frame for frame in [*journal.shown, outcome.reply])


def test_views_under_labels_are_no_essay_but_a_long_labelled_paragraph_is():
    view = (
        "Older workers often have more experience, which can help the company with skills that it "
        "needs for years."
    )
    views = f"Here are some views:\n\nFor:\n{view} {view}\n\n**Against it:**\n{view} {view}"
    assert frames(views, stage="ideas")[-1] == views
    assert frames("Introduction: " + f"{view} " * 4, stage="ideas")[-1] == DECLINED
