"""The template `ablation`: MetaCrit with and without each of its two checks."""

from survey.design import MINUS, Arm, Design, Plan, Task
from survey.editing.template.paper import paper_design

CONSENT = """\
We want to find out which parts of a computer tutor help people to write in English.

You will write short texts, talk about them with a computer tutor, and answer some questions. \
There are four versions of the tutor. Chance decides which you meet, and when. You can take a \
break and come back later.

We keep what you write and what you answer. We do not ask for your name, so please do not put it \
in your texts. The tutor is an AI, and it can be wrong.

You do not have to take part. You can stop at any time, and delete your data with your private \
code."""

DEBRIEF = """\
Thank you. This study compares four versions of one tutor. Before it answers, the full version \
checks facts, and also looks for weak or one-sided reasoning. Two versions each leave out one of \
these checks, and the fourth has neither. We did not tell you which was which, so that this could \
not change your answers."""

HYPOTHESES = """\
MetaCrit is rated higher than the same tutor without its check of facts (monitor). It is also \
rated higher than the tutor without its critic of logic and bias (control), and than multi-agent."""

# One task gives the check of facts something to do, and the other the critic of reasoning.
CAUSES = [
    "Why do so many people move from villages to big cities?",
    "Why do many young people sleep too little?",
    "Why do people throw away so much food?",
    "Why do some languages disappear?",
]
CLAIMS = [
    "“People who earn more money are happier.” Do you agree?",
    "“Children learn more from games than from books.” Do you agree?",
    "“Tourists do a town more harm than good.” Do you agree?",
    "“It is better to work at home than in an office.” Do you agree?",
]


def ablation_design(title: str = "Which agent matters?") -> Design:
    """Its questions are the paper's, so that the two studies can be compared."""
    design = paper_design(title)
    design.consent, design.debrief = CONSENT, DEBRIEF
    design.arms = [
        Arm(key="multi-agent", name="multi-agent", condition="multi-agent"),
        Arm(key="no-control", name="no-control", condition="metacrit", steps_off=["control"]),
        Arm(key="no-monitor", name="no-monitor", condition="metacrit", steps_off=["monitor"]),
        Arm(key="metacrit", name="metacrit", condition="metacrit"),
    ]
    design.tasks = [
        _task("cause", "Explain a cause", CAUSES, "Give your view, with facts or examples"),
        _task("claim", "Judge a claim", CLAIMS, "Give your reasons"),
    ]
    design.plan = Plan(
        hypotheses=HYPOTHESES,
        contrast=f"metacrit{MINUS}no-monitor",
        other_contrasts=[f"metacrit{MINUS}no-control", f"metacrit{MINUS}multi-agent"],
    )
    return design


def _task(key: str, title: str, questions: list[str], ending: str) -> Task:
    prompts = [f"{question} {ending}, in about 100 words." for question in questions]
    return Task(key=key, title=title, rubric="analytical", prompts=prompts)
