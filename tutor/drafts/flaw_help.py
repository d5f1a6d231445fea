"""The further help on a note about reasoning, by the kind of flaw.

These are not a model's words, and each says so.
"""

from tutor.pipeline.terms import Flaw

# A tip, and an example.
HELP: dict[Flaw, tuple[str, str]] = {
    "false_fact": (
        (
            "look this up in a source that you trust. If it is right, name your source. If not, "
            "change it."
        ),
        "many people say “Bats are blind”. One look in a science book shows that bats can see.",
    ),
    "stereotype": (
        (
            "one person who is different is enough to break a claim about a whole group. Can you "
            "think of one?"
        ),
        (
            "“Old people cannot learn” is unfair to many. “Some people learn more slowly as they "
            "get older” is fairer."
        ),
    ),
    "personal_attack": (
        (
            "write down the best reason that the other side has. Then answer that reason, not the "
            "person."
        ),
        (
            "“Only a fool wants this road” gives no reason. “This road would cut the park in two” "
            "does."
        ),
    ),
    "contradiction": (
        (
            "put this sentence next to your other points. Can they all be true? If not, choose the "
            "one that you believe."
        ),
        "“Nobody uses the library” and “The library is always full” cannot both be true.",
    ),
    "bad_numbers": (
        (
            "do the sum again. Then ask who was counted, and whether they can speak for all the "
            "others."
        ),
        (
            "“I asked four friends, so 75% of the country likes tea” uses four people to speak for "
            "millions."
        ),
    ),
    "false_cause": (
        (
            "two things can happen together when one does not cause the other. What else could be "
            "the reason?"
        ),
        "people buy more ice cream and get more sunburn in July. The cause of both is the sun.",
    ),
    "false_dilemma": (
        "list all the choices that people really have. Is there one between the two that you name?",
        "“We must ban cars or stop breathing” leaves out cleaner cars and better buses.",
    ),
    "anecdote": (
        (
            "one story shows what can happen, not what usually happens. Say less, or add evidence "
            "about more people."
        ),
        "“My uncle never wears a coat and is never ill” does not show that nobody needs a coat.",
    ),
    "circle": (
        "cover your claim and read only your reason. Does it tell the reader anything new?",
        (
            "“The film is boring because it is not interesting” says one thing twice. “Nothing "
            "happens for an hour” is a reason."
        ),
    ),
    "other": (
        (
            "think of a reader who does not agree. What would they ask you here? Answer them with "
            "a reason, a fact or an example."
        ),
        (
            "“Trains are better” gives no reason. “Trains are better for cities, because one train "
            "replaces many cars” does."
        ),
    ),
}


def help_on(flaw: Flaw) -> list[str]:
    tip, example = HELP[flaw]
    return [f"General tip: {tip}", f"General example, on another topic: {example}"]
