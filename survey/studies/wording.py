"""The site's own words on a participant's pages, for the ethics pack.

They are read from the templates, scripts and modules that hold them, so a new or changed one cannot
be left out.
"""

import ast
import html
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from django.conf import settings

CODE = Path(__file__).parents[2]
PAGES = "templates/survey/taking_part/"
SOURCES = {
    "On every page": (
        f"templates/base.html {PAGES}frame.html {PAGES}step.html survey/taking_part/progress.py"
    ),
    "Joining, age and consent": (
        f"{PAGES}join.html {PAGES}by_code.html {PAGES}signed_in.html {PAGES}refused.html "
        f"{PAGES}age.html {PAGES}consent.html survey/views/taking_part/joining.py "
        "survey/studies/budget.py:why_nobody_can_join survey/taking_part/enrolment.py"
    ),
    "Writing and questions": (
        f"{PAGES}introduction.html {PAGES}writing.html {PAGES}questions.html {PAGES}look_back.html "
        "survey/views/taking_part/forms.py survey/taking_part/answering.py "
        f"{PAGES}questionnaire.html survey/taking_part/questionnaires.py "
        "tutor/web/forms.py:TextField tutor/web/forms.py:IntroductionForm "
        "static/survey/taking_part.js static/survey/saving.js"
    ),
    "With a tutor": (
        f"survey/taking_part/assignment.py {PAGES}desk.html templates/tutor/desk.html "
        "templates/tutor/draft.html templates/tutor/chat.html survey/views/taking_part/steps.py "
        "static/tutor/*.js"
    ),
    "On the desk, with the features that a study can switch on": (
        "templates/tutor/desk/*.html static/tutor/desk/*.js templates/tutor/cards.html "
        "tutor/language/proofreading/*.py tutor/desk/*_api.py tutor/desk/handout.py "
        "tutor/drafts/note_kinds.py "
        "tutor/documents/refusals.py templates/tutor/memory.html tutor/desk/views/memory.py"
    ),
    "Breaks, their data and the end": f"{PAGES}*.html survey/views/taking_part/*.py",
    "If something goes wrong": (
        "tutor/desk/api.py tutor/web/json_routes.py tutor/turns/snapshot.py "
        "tutor/pipeline/reply.py:CUT_SHORT tutor/llm/calls.py:ModelError "
        "tutor/llm/endpoint.py:BadSetting tutor/turns/limits/learners.py:TUTOR_FULL "
        "tutor/turns/limits/learners.py:TOO_FAST tutor/web/sizes.py:LONG_TEXT "
        "tutor/web/security.py survey/middleware.py tutor/safeguarding/contacts.py "
        "templates/tutor/contacts.html templates/error.html templates/[45]*.html"
    ),
}
# File names.
NEVER_IN_A_STUDY = (
    "checking",
    "class_note",
    "estimate",
    "exam",
    "practice",
    "silent",
    "word_target",
)
GAP = "…"  # where a name or a number goes
# Not a log line, which has a %.
SENTENCE = re.compile(rf"[A-Z][a-z]*([ ,.?:’][^%]*|(?<=[a-z]){GAP}?)")
WORDS = r"((?:[^<>{]|</?strong>)*)"
EITHER_OR = re.compile(  # a sentence with two wordings
    r"(?<=>)([^<>{]*){% if [^%]*%}" + WORDS + "{% else %}" + WORDS + "{% endif %}([^<>{]*)(?=<)"
)
# Names of keys, and parts of headers.
NOT_SHOWN = {"Enter", "Location", "Escape", "Home", "End", "Tab", "Shift", "Lax"}


@cache
def site_words() -> dict[str, list[str]]:
    """Each text once, under the first heading whose files hold it."""
    seen, by_heading = set(NOT_SHOWN), {}
    for heading, sources in SOURCES.items():
        texts = (" ".join(text.split()) for source in sources.split() for text in _texts_in(source))
        by_heading[heading] = [
            text
            for text in dict.fromkeys(texts)
            if text not in seen and re.search("[a-z]{2}", text)
        ]
        seen.update(by_heading[heading])
    return by_heading


def _texts_in(source: str) -> Iterator[str]:
    pattern, _, name = source.partition(":")
    assets = Path(settings.STATICFILES_DIRS[0]).parent
    for path in sorted((CODE if pattern.endswith(".py") else assets).glob(pattern)):
        if path.name.startswith(NEVER_IN_A_STUDY):
            continue
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".html":
            yield from _in_template(text)
        else:
            yield from filter(
                SENTENCE.fullmatch,
                _in_module(text, name) if path.suffix == ".py" else _in_script(text),
            )


def _in_template(text: str) -> list[str]:
    text = re.sub(
        r"{% comment %}.*?{% endcomment %}|{#.*?#}|{% block (layout|look) %}[^{]*",
        "",
        text,
        flags=re.DOTALL,
    )
    text = re.sub(r"{{[^}]*pluralize }}", "s", text)
    # `|` marks where one text ends and the next begins.
    text = EITHER_OR.sub(r"\1\2\4|\1\3\4", text)
    text = re.sub(r"{%.*?%}", "|", re.sub(r"{{.*?}}", GAP, text)).replace("| |", "|")
    attributes = re.findall(r'(?:placeholder|aria-label|data-confirm|data-waiting)="([^"]*)"', text)
    text = re.sub(r"<[^>]*>| data-[^|]*", "|", re.sub(r"</?(?:strong|em|code)\b[^>]*>", "", text))
    parts = [*text.split("|"), *(each.replace("|", "") for each in attributes)]
    return [html.unescape(part).strip().strip(",·") for part in parts]


def _in_script(text: str) -> list[str]:
    code = re.sub(r"^\s*(//|/\*\*).*| // .*", "", text, flags=re.MULTILINE)
    return [
        *re.findall(r'"([^"\n]*)"', code),
        *re.findall(r"`([^`]*)`", re.sub(r"\${[^}]*}", GAP, code)),
    ]


def _in_module(text: str, name: str) -> Iterator[str]:
    """All of it, or only the class or constant with this name."""
    for node in ast.parse(text).body:
        if not name or re.match(rf"(class |def )?{name}\b", ast.unparse(node)):
            yield from (re.sub(r"{\w+}|%\(\w+\)d", GAP, string) for string in _strings(node))


def _strings(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            str(part.value) if isinstance(part, ast.Constant) else GAP for part in node.values
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # a docstring
        for child in ast.iter_child_nodes(node):
            yield from _strings(child)
