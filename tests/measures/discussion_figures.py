"""Measure how answers and objections are routed, on model-labelled cases.

Run: python -m tests.measures.discussion_figures
"""

from tests.measures.held_out import DATA, ESSAY, EXCHANGES, GIVEN, print_shares, rows
from tutor.pipeline.classifier import read_examples
from tutor.pipeline.router import route
from tutor.pipeline.terms import GET_FEEDBACK

FEEDBACK = {
    "lazy": (
        "Your score is 3 out of 5. You write “All teenagers are lazy”. Is that true of every "
        "teenager you know?"
    ),
    "phones": (
        "You say that phones made the marks fall. What else could have caused it? Next, add one "
        "example."
    ),
    "weak": (
        "I would give this 4 of 5. Your examples are clear. Which of your reasons would a reader "
        "doubt most?"
    ),
    "cars": (
        "3 out of 5. “Cars cause all the pollution” says a lot. How do you know that? Next step: "
        "add a source."
    ),
    "grandpa": "Your story is vivid. But does one healthy smoker show that smoking is safe?",
    "reader": (
        "Your draft gets 4 out of 5, and its order is clear. What would a reader who disagrees say "
        "to you?"
    ),
}
TALKS = {name: [GET_FEEDBACK, reply] for name, reply in FEEDBACK.items()} | EXCHANGES
TALKS["kept"] = [
    *TALKS["lazy"],
    "You are wrong, it is true.",
    "I am keeping my note. One case does not show it.",
]
BEFORE_A_DRAFT = ("hello", "task", "ideas", "words")


def history(name):
    return [
        {"role": ("user", "assistant")[at % 2], "content": text}
        for at, text in enumerate(TALKS[name])
    ]


def routed(name):
    """(label, stage, case) for each case."""
    draft, results = dict(rows("drafts"))["phones"], []
    for label, case in read_examples(DATA / f"{name}.txt"):
        after = dict(GIVEN.findall(case)).get("after")
        message = GIVEN.sub("", case).replace("<essay>", ESSAY)
        on_the_desk = draft if after and after not in BEFORE_A_DRAFT else ""
        results.append((label, route(message, history(after) if after else [], on_the_desk), case))
    return results


def figures(name):
    results = routed(name)
    return {
        "discussion found": [
            stage == label for label, stage, _ in results if label == "discussion"
        ],
        "false alarms": [
            stage == "discussion" for label, stage, _ in results if label != "discussion"
        ],
        "other stages right": [
            stage == label for label, stage, _ in results if "discussion" not in label
        ],
    }


if __name__ == "__main__":
    print_shares(figures("discussion-kept-apart"))
