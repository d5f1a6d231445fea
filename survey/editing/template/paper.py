"""The template `paper`. Its shape is the paper's, and all its words are ours."""

from survey.analysis.questionnaire import PAPER
from survey.design import Aspect, Background, Design, Layout, Question, Rating, Task

CONSENT = """\
We want to find out how a computer tutor can best help people to write in English.

You will write short texts, talk about them with a computer tutor, and answer some questions. You \
can take a break and come back later.

We keep what you write and what you answer. We do not ask for your name, so please do not put it \
in your texts. The tutor is an AI, and it can be wrong.

You do not have to take part. You can stop at any time, and delete your data with your private \
code."""

DEBRIEF = """\
Thank you. This study compares three kinds of tutor. One answers straight away. One first plans \
its answer and scores your text. One also checks the reasoning before it answers. We did not tell \
you which was which, so that this could not change your answers."""

ANALYTICAL = [
    "Should schools stop students from using phones during the school day?",
    "Should cities make buses and trains free for everyone?",
    "Should every student have to do unpaid work in their community?",
]
ANECDOTES = [
    "Tell about a time when you changed your mind about something.",
    "Tell about a time when you learned something from a mistake.",
    "Tell about a time when another person helped you.",
]

# Each completes both "Which tutor…?" and "The tutor…". The first form is the comparison.
SCORED = {
    3: ("helped you most to question your own ideas", "helped me to question my own ideas"),
    4: ("was best at showing you other points of view", "showed me other points of view"),
    5: ("best understood the main point of your text", "understood the main point of my text"),
    6: ("gave the clearest advice", "gave clear advice"),
    7: ("best understood what you asked", "understood what I asked"),
    8: ("gave the most useful facts and examples", "gave useful facts and examples"),
    9: ("was best at finding weak points in your thinking", "found weak points in my thinking"),
    10: ("taught you the most about writing", "taught me something about writing"),
    11: ("fitted its help best to your level", "fitted its help to my level"),
    12: ("best explained the reasons for its advice", "explained the reasons for its advice"),
    13: ("was best at seeing how your ideas fit together", "saw how my ideas fit together"),
    14: ("helped you most to support what you said", "helped me to support what I said"),
    15: ("was best at keeping to your question", "kept to my question"),
    16: ("asked the questions that made you think most", "asked questions that made me think"),
    17: ("made you most want to keep writing", "made me want to keep writing"),
    18: ("was the easiest to talk to", "was easy to talk to"),
    19: ("helped you most to judge your own text", "helped me to judge my own text"),
    20: ("judged your text most fairly", "judged my text fairly"),
    21: ("best connected your topic to other ideas", "connected my topic to other ideas"),
    22: ("made the best use of what you said before", "used what I said before"),
    24: ("best showed you what to do next", "showed me what to do next"),
    25: ("did best when your message was not clear", "did well when my message was not clear"),
    27: ("taught you the most that you can use again", "taught me things that I can use again"),
}
ATTENTION = Question(
    id="Q23",
    kind="attention",
    comparison="To show that you are reading, please choose “No difference” here.",
    statement="To show that you are reading, please choose 2 here.",
)
COMMENT = Question(
    id="Q26",
    kind="comment",
    comparison="Would you like to tell us anything else about the tutors?",
    statement="Would you like to tell us anything else about the tutor?",
)


def paper_design(title: str = "Three writing tutors", layout: Layout = "within") -> Design:
    questions = [*(_scored(number) for number in SCORED), ATTENTION, COMMENT]
    return Design(
        title=title,
        layout=layout,
        consent=CONSENT,
        debrief=DEBRIEF,
        background=[
            Background(
                id="Q1",
                text="What is your level of study?",
                options=["Secondary school", "Bachelor's", "Master's", "Doctorate", "Other"],
            ),
            Background(
                id="Q2",
                text="How good is your English?",
                options=["Beginner", "Intermediate", "Advanced", "Native"],
            ),
        ],
        tasks=[
            _task(
                "analytical", "Give your opinion", ANALYTICAL, "Give your opinion and your reasons"
            ),
            _task(
                "anecdote",
                "Tell a story from your life",
                ANECDOTES,
                "Say what happened and why it mattered",
            ),
        ],
        ratings=[
            Rating(id="R1", statement="This tutor helped me to think more carefully."),
            Rating(id="R2", statement="This tutor helped me to make my text better."),
            Rating(id="R3", statement="I would like to use this tutor again."),
        ],
        aspects=[Aspect(key=key, name=key.replace("_", " ").title()) for key in PAPER.aspects],
        questions=sorted(questions, key=lambda question: int(question.id[1:])),
    )


def _task(key: str, title: str, openings: list[str], ending: str) -> Task:
    prompts = [f"{opening} {ending}, in about 120 words." for opening in openings]
    return Task(key=key, title=title, rubric=key, prompts=prompts)


def _scored(number: int) -> Question:
    id, (comparison, statement) = f"Q{number}", SCORED[number]
    aspect = next(key for key, ids in PAPER.aspects.items() if id in ids)
    return Question(
        id=id,
        comparison=f"Which tutor {comparison}?",
        statement=f"The tutor {statement}.",
        aspect=aspect,
        sub_dimension=next(
            (name for name, ids in PAPER.sub_dimensions.get(aspect, {}).items() if id in ids), ""
        ),
    )
