"""The template `course`: classes practise with the tutor or with none, between tests."""

from survey.design import (
    BY_CLASS,
    MINUS,
    NO_TUTOR,
    Arm,
    Aspect,
    Assignment,
    Design,
    Exclusions,
    OwnQuestionnaire,
    Plan,
    Question,
    QuestionnaireItem,
    RatingRules,
    Task,
    Wave,
    Window,
)
from survey.editing.template.paper import COMMENT, paper_design

CONSENT = """\
We want to find out if practice with a computer tutor helps people to write better in English.

The study takes eight weeks. You write two practice texts, and three test texts of 30 minutes \
each. You also answer a few questions. Chance decides if you practise with the tutor or with no \
tutor. Nobody has the tutor in the tests.

We keep what you write and what you answer. Other people will read your test texts and give them \
a score. They do not see your name, so please do not put it in your texts. The tutor is an AI, \
and it can be wrong.

You do not have to take part. You can stop at any time, and delete your data from the study. If \
you do this study in a class, your choice does not change your coursework or your marks."""

DEBRIEF = """\
Thank you. Some people in this study practised with a computer tutor, and some with no tutor. We \
compare their test texts, to see if the tutor helps people to write better alone, and if this \
lasts. The people who score the texts do not know your group, or which test a text is from."""

HYPOTHESES = """\
Pupils who practise with the tutor get higher scores from the raters at the post-test than those \
who practise alone, given their pre-test. The difference is still there four weeks later."""

TEST_MINUTES = 30
TESTS = [
    "Should the school day start later in the morning?",
    "Should every student have to learn to cook at school?",
    "Should students be able to choose all their subjects?",
]
PROBLEMS = [
    "Many towns have too much traffic. What is the best thing to do about it?",
    "Many old people feel lonely. What is the best thing to do about it?",
    "Many parks and beaches are full of rubbish. What is the best thing to do about it?",
]
CHOICES = [
    "Is it better to live in a big city or in a small town?",
    "Is it better to study alone or in a group?",
    "Is it better to save money or to spend it on travel?",
]
# Each completes both "Which tutor…?" and "The tutor…".
HELP = {
    "Q3": ("best showed you what to improve", "showed me what to improve"),
    "Q4": ("helped you most to find better reasons", "helped me to find better reasons"),
    "Q5": ("was the easiest to understand", "was easy to understand"),
}
# Each statement, and whether agreeing with it counts against the subscale.
SUBSCALES = {
    "Confidence": {
        "I can explain my opinion clearly when I write in English.": False,
        "I can find good reasons for my opinion.": False,
        "I often do not know how to make my text better.": True,
    },
    "Enjoyment": {
        "I like writing in English.": False,
        "I would like to write in English more often.": False,
        "I write in English only when I have to.": True,
    },
}
AGREEMENT = ["Strongly disagree", "Disagree", "Not sure", "Agree", "Strongly agree"]


def course_design(title: str = "A writing course") -> Design:
    paper = paper_design()
    return Design(
        title=title,
        layout="between",
        arms=[
            Arm(key="control", name="control", condition=NO_TUTOR),
            Arm(key="metacrit", name="metacrit", condition="metacrit"),
        ],
        assignment=Assignment(in_classes=True, strata=[BY_CLASS]),
        consent=CONSENT,
        debrief=DEBRIEF,
        minors_allowed=True,
        even_wait=False,  # there is no second tutor to hide
        desk=["language_notes", "ask_about", "look_up", "versions"],
        background=paper.background,
        tasks=[
            _task("test", "Give your opinion", TESTS),
            _task("problem", "Solve a problem", PROBLEMS),
            _task("choice", "Make a choice", CHOICES),
        ],
        waves=[
            _test("pre_test", "Pre-test", day=0),
            Wave(
                key="practice",
                title="Practice",
                window=Window(counted_from="start", after_days=7, open_days=14),
                tasks=["problem", "choice"],
            ),
            _test("post_test", "Post-test", day=21),
            _test("delayed_test", "Delayed test", day=49),
        ],
        ratings=paper.ratings,
        aspects=[Aspect(key="helpfulness", name="Helpfulness")],
        questions=[*map(_question, HELP), COMMENT.model_copy(update={"id": "Q6"})],
        questionnaires=[_attitudes()],
        raters=RatingRules(drafts="tests", double_percent=100),
        plan=Plan(
            size=120,
            hypotheses=HYPOTHESES,
            outcome="rater_total",
            baseline="pre_test",
            wave="post_test",
            contrast=f"metacrit{MINUS}control",
            exclusions=Exclusions(attention_check=False),
        ),
    )


def _task(key: str, title: str, questions: list[str]) -> Task:
    ending = "Give your opinion, with reasons and examples, in about 200 words."
    prompts = [f"{question} {ending}" for question in questions]
    return Task(key=key, title=title, rubric="analytical", prompts=prompts)


def _test(key: str, title: str, day: int) -> Wave:
    week = Window(counted_from="start", after_days=day, open_days=7)
    return Wave(
        key=key, title=title, window=week, tasks=["test"], tutor=False, minutes=TEST_MINUTES
    )


def _question(id: str) -> Question:
    comparison, statement = HELP[id]
    return Question(
        id=id,
        comparison=f"Which tutor {comparison}?",
        statement=f"The tutor {statement}.",
        aspect="helpfulness",
    )


def _attitudes() -> OwnQuestionnaire:
    items = [
        QuestionnaireItem(
            id=f"{subscale[0]}{number}",
            text=text,
            lowest=1,
            highest=5,
            options=AGREEMENT,
            reversed=is_reversed,
            subscales=[subscale],
        )
        for subscale, statements in SUBSCALES.items()
        for number, (text, is_reversed) in enumerate(statements.items(), 1)
    ]
    return OwnQuestionnaire(
        key="attitudes",
        title="You and writing",
        instructions="How do you feel this week? There are no right or wrong answers.",
        asked=["end:pre_test", "end:post_test", "end:delayed_test"],
        items=items,
    )
