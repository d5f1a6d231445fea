"""A request to hear something again in the learner's own language. It asks for no new score."""

import re

from tutor.llm.calls import Message
from tutor.llm.prompts import Prompts

MAX_WORDS = 30
MAX_CHARS = 200  # for scripts without spaces
BARE_CHARS = 28  # "in Spanish, please" needs no verb

LANGUAGES = (
    r"(?:albanian|amharic|arabic|armenian|azerbaijani|bangla|bengali|bosnian|bulgarian|burmese"
    r"|cantonese|catalan|chinese|creole|croatian|czech|danish|dari|dutch|farsi|filipino|finnish"
    r"|french|georgian|german|greek|gujarati|hausa|hebrew"
    r"|hindi|hmong|hungarian|igbo|indonesian|italian|japanese|kannada|kazakh|khmer|korean|kurdish"
    r"|lao|latvian|lithuanian|malay|malayalam|mandarin|marathi|mongolian|nepali|norwegian|pashto"
    r"|persian|polish|portuguese|punjabi|romanian"
    r"|russian|serbian|sinhala|slovak|somali|spanish|swahili|swedish|tagalog|tamil|telugu|thai"
    r"|tigrinya|turkish"
    "|ukrainian|urdu|uzbek|vietnamese|yoruba|zulu)"
)
IN_A_LANGUAGE = re.compile(
    r"\b(?:(?:in|into|to|use|using) "
    rf"(?:(?:simple|easy|simplified|traditional|brazilian) )?{LANGUAGES}"
    r"(?=\W*$|\s*[,.?!:;]| (?:please|pl[sz]|language|for|so|because|what|why|how|to|and|again"
    r"|th\w+|you\w*|my|i)\b)|(?:in|into|to|use|using) my (?:(?:own|first|native|home|mother) )?"
    r"(?:language|tongue)\b)"
)
EXPLAIN = re.compile(
    r"\b(?:expla\w*|translate|repeat|(?:say|write|put) (?:that|it|this|your \w+)|tell me|answer"
    r"|reply|respond|(?:that|it|this|you) mean|(?:can|could) (?:you|u))\b"
)
# "I wrote it in Spanish" names the language of the learner's text, not of the answer.
WRITTEN_IN = re.compile(
    r"(?:\b(?:i(?:['’]\w+)? (?:\w+ ){0,2}(?:wr[io]t\w+|typed?|did|made|have|prepared)"
    r"|here(?: is|['’]s) my)"
    rf"(?: (?!{EXPLAIN.pattern})\w+){{0,4}}"
    r"|(?<!what )\b(?:(?:it|this|my (?:\w+ )?\w+) (?:is|was|are)|it['’]?s)(?: all| only| still)?"
    rf"(?: written)?) in (?:{LANGUAGES}|my (?:\w+ )?(?:language|tongue))\b"
)
# These ask for work of their own, or for a word, whatever the language of the answer.
OTHER_WORK = re.compile(
    r"\b(?:check|score|grade|mark|rate|assess|review|correct|fix|(?:re)?write|finish) "
    r"(?:my|an?|the)\b"
    r"|\b(?:check|score|grade|mark|rate|assess|review|correct|fix) (?:it|this)\b"
    r"|\bhow (?:good|(?:do|can|to) (?:\w+ )?say)\b"
    r"|\b(?:give|teach|suggest) (?:me )?(?:\w+ )?(?:topic|ideas|words)\b"
)
TRANSLATE_THE_DRAFT = re.compile(
    r"\btranslate (?:all (?:of )?)?(?:my|the|this) (?:\w+ )?"
    r"(?:essay|draft|text|paragraph|story|writing|homework)\b"
    r"|\btranslate\b.{0,200}\b(?:in|into|to) english\b|\btradu\w+ (?:mi|m[oa]n?|meu|minha) "
    r"|\btrad[uú]\w+.{0,200}\b(?:al|en|em|in|para o) (?:ingl[eéê]se?|anglais)\b"
    r"|翻[译譯].{0,3}(?:作文|文章)|(?:作文|文章).{0,3}翻[译譯訳]|переведи\w{0,4} мо"
)
# The same request in the language itself: its name, with a word for explaining or saying.
OWN_NAME = re.compile(
    r"\b(?:en|al) (?:espa[nñ]ol|castellano|fran[cç]ais|mi (?:idioma|lengua))|\bem portugu[eê]s"
    r"|\bin italiano"
    r"|\bauf deutsch|\bpo polsku|\b[iî]n rom[aâ]n|t[uü]rk[cç]e|ti[eế]ng vi[eệ]t"
    r"|bahasa (?:indonesia|melayu)"
    r"|\bsa (?:tagalog|filipino)|kwa kiswahili|по[- ]русски|на русск|українськ|στα ελληνικ"
    r"|中文|[汉漢][语語]|日本語|한국[어말]|ภาษาไทย|ह(?:िंदी|िन्दी)|বাংলা|عربي|فارسی|اردو|בעברית"
)
OWN_EXPLAIN = re.compile(
    r"expl[ií][cq]|\bd[ií](?:me|ga|lo|re|zer)|repit|r[eé]p[eè]t|respon[dt]|tradu|spieg|erkl[aä]r"
    r"|\bsag|wyja[sś]|a[cç][iı]kla|anlat|gi[aả]i th[ií]ch|nói|jelas|paliwanag|eleza|объясн|скаж"
    r"|повтор|поясн|εξ[ηή]γ|解[释釋]|[说說説讲講]|回答|教えて|설명|말해|อธิบาย|समझा|बता|বুঝি|ব্যাখ্যা|شرح|توضیح"
    r"|سمجھا|הסב[יר]"
)
OWN_OTHER_WORK = re.compile(
    r"\b(?:corrig|corrij|calific|revis[ae]|escrib|escrev)|批改|打分|添削|採点|채점|провер|оцени"
)


def asks_to_explain(message: str, history: list[Message]) -> bool:
    request = _request_in(message)
    if re.fullmatch(rf"{LANGUAGES}(?:\W+please)?\W*", request):  # the answer to "Which language?"
        asked = [each["content"] for each in history if each["role"] == "user"]
        return bool(asked) and asks_to_explain(asked[-1], [])
    if not request or any(
        other.search(request) for other in (OTHER_WORK, OWN_OTHER_WORK, TRANSLATE_THE_DRAFT)
    ):
        return False
    request = WRITTEN_IN.sub("", request)
    if IN_A_LANGUAGE.search(request):
        return bool(EXPLAIN.search(request)) or _is_bare(request, IN_A_LANGUAGE)
    return bool(OWN_NAME.search(request) and OWN_EXPLAIN.search(request)) or _is_bare(
        request, OWN_NAME
    )


def _is_bare(request: str, language: re.Pattern[str]) -> bool:
    return len(request) <= BARE_CHARS and bool(
        language.match(re.sub(r"^\W*(please\W+)?", "", request))
    )


def explaining(prompts: Prompts) -> Prompts:
    """The same last instruction in every condition, in the place of the one for small talk."""
    return Prompts(
        {
            **prompts.texts,
            **dict.fromkeys(["duties/none", "reply_zero_shot"], prompts.texts["explain"]),
        }
    )


def _request_in(message: str) -> str:
    """A short message, or the line before a quoted reply. Empty for a piece of writing."""
    request = " ".join(message.partition(":\n")[0].lower().split())
    return request if len(request.split()) <= MAX_WORDS and len(request) <= MAX_CHARS else ""
