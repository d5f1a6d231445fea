"""Measure routing and word senses on model-labelled cases. For the figures: python -m tests.held_out"""

import re
from pathlib import Path

from tutor.language.wordnet import define
from tutor.pipeline.classifier import read_examples
from tutor.pipeline.router import route

DATA = Path(__file__).parent / "data"
ESSAY = (
    "Nowadays many student have a part time job. Some people think it is bad for their study, but I am not agree. "
    "First, a job teach us how to use the time. My cousin work in a cafe and she always finish her homework early. "
    "Second, students can learn the value of money, because they see how hard is to earn it. "
    "However, too many hours can make them tired and they make mistakes in class. "
    "In conclusion, working a few hours is a good experience for young people and schools should allow it."
)
EXCHANGES = {
    "hello": ("hi!", "Hello! I am here to help with your writing. Would you like a topic to write about?"),
    "task": ("I need a topic", "1. Should cities ban cars?\n2. Is it better to study alone?\nWhich do you prefer?"),
    "ideas": ("ideas on free buses?", "Think of cost, traffic and fairness. Shall I show you some words for this?"),
    "words": ("words about nature please", "**Habitat** is where an animal lives. Try it in a sentence."),
    "plan": ("how do I order my paragraphs?", "Put your strongest reason first. Then give one example for it."),
    "score": ("how good is my essay?", "About 3 of 5. Your view is clear. Shall we go through the grammar errors?"),
    "errors": ("check my grammar please", "You wrote 'she work'. Add -s after she. Now fix: She go to work by bus."),
}


def history(name):
    asked, answered = EXCHANGES[name]
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]


def routed():
    """(label, stage, case) for each case."""
    results = []
    for label, case in read_examples(DATA / "routing.txt"):
        name, message = re.fullmatch(r"(?:<after:(\w+)> )?(.*)", case).groups()
        results.append((label, route(message.replace("<essay>", ESSAY), history(name) if name else [], ""), case))
    return results


def routing_figures():
    results = routed()
    return {
        "right": [label == stage for label, stage, _ in results if label != "not-support"],
        "support missed": [stage != "support" for label, stage, _ in results if label == "support"],
        "false alarms": [stage == "support" for label, stage, _ in results if label != "support"],
    }


def senses_right(section="held-out"):
    lines = (DATA / "senses.txt").read_text(encoding="utf-8").partition(f"[{section}]\n")[2].partition("[")[0]
    cases = [line.split(" | ") for line in lines.splitlines()]
    return [define(word, sentence).senses[0].synset in fitting.split() for word, sentence, fitting in cases]


def share(outcomes):
    return sum(outcomes) / len(outcomes)


if __name__ == "__main__":
    for figure, outcomes in (routing_figures() | {"word senses right": senses_right()}).items():
        print(f"{figure}: {sum(outcomes)} of {len(outcomes)} ({share(outcomes):.0%})")
