import pytest

from tests.support.pipeline_kit import ESSAY, sent, turn
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.first_language import asks_to_explain
from tutor.pipeline.prompts import shipped
from tutor.pipeline.router import route, wants_it_written

BUTTON = "Please explain your last reply in my first language (Wolof)."
REQUESTS = [
    BUTTON,
    f"Please explain this reply in my first language (عربي):\nCheck your essay. {ESSAY}",
    "can you say that in Chinese?",
    "in spanish pls",
    "I dont understand, explain my score in Vietnamese",
    "Explain the feedback on my essay in Korean please",
    "translate your answer to Turkish",
    "I wrote it in Spanish first. Explain your reply in Spanish",
    "I have a problem please explain in Hindi",
    "can you tell me what it is in Arabic?",
    "No entiendo. ¿Puedes explicarlo en español?",
    "en français s'il vous plaît",
    "Explique em português, por favor",
    "请用中文解释一下",
    "日本語で説明してください",
    "한국어로 설명해 주세요",
    "Объясни по-русски",
    "اشرح بالعربية من فضلك",
    "giải thích bằng tiếng Việt",
    "हिंदी में समझाइए",
]
OTHERS = [
    "Explain my mistakes",
    "Check my essay and explain in Spanish",
    "Translate my essay into French",
    "translate this into English: me gusta leer",
    "how do you say homework in Arabic?",
    "Can you explain why lunch is long in French schools?",
    "In my country we speak in Spanish at home and in English at school.",
    "Corrige mi ensayo y explica en español",
    "Spanish",
    f"{ESSAY} Teachers should explain in Spanish.",
]
TRANSLATIONS = [
    "I wrote it in Spanish, translate it",
    "I have written this in my own language. Can you translate it for me?",
    "my essay is in Arabic, translate please",
    "Here is my text in Turkish, can you put it in English?",
    "I'll write in Korean and you translate",
    "Está en español, traduce todo al inglés",
]


def said(*messages):
    return [
        {"role": role, "content": text}
        for each in messages
        for role, text in [("user", each), ("assistant", "?")]
    ]


def test_a_request_is_known_in_english_and_in_the_language_itself():
    assert [message for message in REQUESTS if not asks_to_explain(message, [])] == []
    assert [message for message in OTHERS if asks_to_explain(message, [])] == []
    assert asks_to_explain("Spanish please", said("Explain it in my language"))


def test_the_router_neither_scores_nor_declines_it_and_the_stage_goes_on_after_it():
    assert {route(message, said("How good is my essay?"), ESSAY) for message in REQUESTS} == {
        "none"
    }
    assert not any(map(wants_it_written, REQUESTS)) and wants_it_written(
        "Translate my essay into French"
    )
    assert route("why?", said("check my grammar", BUTTON), ESSAY) == "language"


@pytest.mark.parametrize("condition", CONDITIONS)
async def test_every_condition_explains_with_no_new_score(fake, condition):
    fake.answers["stage"] = {"stage": "reflection"}
    known = {"draft": ESSAY, "last_version": ESSAY[:60], "history": said("How good is my essay?")}
    outcome, journal = await turn(BUTTON, condition=condition, **known)
    assert (outcome.stage, outcome.assessment, outcome.notices) == ("none", None, [])
    assert "assess" not in journal.steps
    assert sent(fake, "reply").endswith("Never translate or write my essay.")
    assert "one or two sentences" not in sent(fake, "reply") and "<changes>" not in sent(
        fake, "reply"
    )


async def test_danger_comes_before_an_explanation(fake):
    fake.answers["stage"] = {"stage": "support"}
    outcome, _ = await turn("I am not safe at home. Please answer in Spanish.")
    assert outcome.stage == "support"


def test_the_language_that_a_text_is_written_in_asks_for_no_explanation():
    assert [message for message in TRANSLATIONS if asks_to_explain(message, [])] == []


@pytest.mark.parametrize("small", [False, True])
async def test_a_request_to_translate_the_learners_text_is_declined(fake, small):
    fake.answers["stage"] = {"stage": "drafting", "wants": "the_text"}
    await turn(TRANSLATIONS[0], endpoint={"small": small})
    assert shipped().fill("decline" if small else "decline_and_help") in sent(fake, "reply")
