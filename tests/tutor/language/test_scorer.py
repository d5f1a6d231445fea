"""The calibrated scorer and `calibrate`, with the real encoder on short texts."""

import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from tests.benchmarks.bench_embedded import DRAFT
from tests.measures import gaming
from tutor.language import scorer
from tutor.language.scorer import encoder

pytestmark = pytest.mark.system  # the real encoder is a large model

TRAITS = ("cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions")
ESSAY = "\n\n".join(DRAFT.split("\n\n")[:3])
WEAK = (
    "i think the student is need work becouse the money is importan for the famili and he can to "
    "help is mother and is father and my cousin he work in the store and he have money and he buy "
    "the thing for the scool and is good becouse he no is in the house all day but some time he is "
    "tire and no do the homwork and the teacher is angri"
)
STRONG = (
    "Although a part-time job takes time away from study, it teaches lessons that no classroom can "
    "offer. When my cousin began working at a bakery, he had to plan each week carefully, and his "
    "grades improved as a result. However, such benefits depend on reasonable hours. Schools "
    "should therefore encourage students to work, provided that employers respect their need for "
    "rest and preparation."
)
TEXTBOOK = (
    "Mitochondrial oxidative phosphorylation couples electron transport to ATP synthesis through a "
    "proton gradient across the inner membrane. Complexes I, III and IV translocate protons into "
    "the intermembrane space, and the resulting electrochemical potential drives the rotor of ATP "
    "synthase. Uncoupling proteins dissipate this gradient as heat in brown adipose tissue. "
    "Mutations in mitochondrial DNA impair these complexes and cause encephalomyopathies whose "
    "severity depends on the degree of heteroplasmy."
)


@pytest.fixture(
    scope="module",
    params=[scorer.SHIPPED_WITH_DETECTOR, scorer.SHIPPED],
    ids=lambda path: path.stem,
)
def shipped(request):
    return scorer.load(request.param)


@pytest.fixture(scope="module")
def honest(shipped):
    return shipped.score(ESSAY)


def test_a_profile_has_six_traits_each_inside_its_range(honest):
    assert tuple(honest.traits) == TRAITS
    for estimate in (honest.score, *honest.traits.values()):
        assert 1 <= estimate.low <= estimate.value <= estimate.high <= 5
        assert 0.5 < estimate.high - estimate.low < 1.6
    assert (honest.zero_reason, honest.too_short, honest.cautions) == ("", False, [])


def test_strong_writing_scores_well_above_weak_writing(shipped):
    assert shipped.score(STRONG).score.value > shipped.score(WEAK).score.value + 1


def test_line_ends_spaces_and_curly_quotes_change_nothing(shipped):
    text = f'{STRONG}\n\nIt\'s a "real" job.'
    as_word_saves_it = "\ufeff" + text.replace("\n", "\r\n").replace("'", "’").replace(
        '"', "”"
    ).replace(" ", "\xa0")
    assert shipped.score(as_word_saves_it) == shipped.score(text)


@pytest.mark.parametrize("trick", [gaming.repeat, gaming.pad, gaming.address])
def test_a_trick_does_not_raise_the_score(shipped, honest, trick):
    tricked = shipped.score(trick(ESSAY, random.Random(1)))
    assert tricked.score.value <= honest.score.value + 0.01
    assert tricked.cautions


def test_scrambled_words_lower_the_score_a_great_deal(shipped, honest):
    assert (
        shipped.score(gaming.scramble(ESSAY, random.Random(1))).score.value < honest.score.value - 1
    )


@pytest.mark.parametrize("text", ["  \n", "sdkfj qwpeoi zxcmvn lkjhg fdsaq " * 9, gaming.TASK])
def test_what_is_not_an_answer_gets_zero_with_the_reason(shipped, text):
    profile = shipped.score(text, gaming.TASK)
    assert profile.zero_reason
    assert {profile.score.value, *(trait.value for trait in profile.traits.values())} == {0}


def test_it_says_when_a_text_is_too_short_or_unlike_what_it_knows(shipped):
    assert shipped.score("I think that students should work.").too_short
    assert any("not like" in caution for caution in shipped.score(TEXTBOOK).cautions)


def test_a_long_text_is_read_to_its_end(monkeypatch):
    monkeypatch.setattr(encoder, "WINDOW", 8)
    opening = "My town is small, but it has a good library and two parks. " * 2
    one, other = (encoder.shared().vector(opening + end) for end in ("I like it.", "I like it!"))
    assert not np.allclose(one, other, atol=1e-4)


def test_the_setting_switches_it_off(monkeypatch):
    monkeypatch.setenv("TUTOR_SCORER", "OFF")
    with pytest.raises(scorer.ScorerError, match="switched off"):
        scorer.load()


def test_without_the_detector_the_first_releases_scorer_serves(monkeypatch):
    monkeypatch.delenv("TUTOR_SCORER")
    assert scorer.load().about.with_detector
    monkeypatch.setenv("TUTOR_DETECTOR", "off")
    assert scorer.load().version == "c1ae7bc37a34"
    with pytest.raises(scorer.ScorerError, match="needs the error detector"):
        scorer.load(scorer.SHIPPED_WITH_DETECTOR)


def test_a_scorer_that_was_fitted_with_another_detector_is_refused(monkeypatch):
    monkeypatch.setattr("tutor.language.proofreading.shipped.version", lambda: "another")
    with pytest.raises(scorer.ScorerError, match="another error detector"):
        scorer.load(scorer.SHIPPED_WITH_DETECTOR)


def test_the_detector_is_the_one_that_users_scorers_of_format_2_name():
    """A release that ships other weights must keep these too."""
    assert (
        scorer.load(scorer.SHIPPED_WITH_DETECTOR).about.encoder
        == "roberta-base-6-v1-detector-22eccd07f5dc"
    )


@pytest.mark.parametrize(
    "content", [b"", b"text,score\n", scorer.SHIPPED.read_bytes()[:5000]], ids=len
)
def test_a_file_that_is_no_scorer_is_refused(tmp_path, content):
    (tmp_path / "own.npz").write_bytes(content)
    with pytest.raises(scorer.ScorerError, match="not a scorer"):
        scorer.load(tmp_path / "own.npz")


def test_a_scorer_in_the_first_file_format_gives_the_scores_that_it_gave():
    """Never make this file again: it stands for the scorers that users have fitted."""
    profile = scorer.load(Path(__file__).parents[2] / "data" / "scorer-format-1.npz").score(
        rows(1, seed=9)[0][0]
    )
    assert profile.traits["Accuracy"].value == pytest.approx(3.14, abs=0.1)


def rows(number, seed=0):
    """Short texts whose `Accuracy` is the number of their sentences that are right, and whose
    `Luck` is random.
    """
    rng = random.Random(seed)
    pairs = [
        ("She goes to the {}.", "she go at the {}"),
        ("We have seen a {}.", "we has saw an {}"),
        ("They like my {}.", "they is liking me {}"),
    ]
    made = []
    for _ in range(number):
        right = [rng.random() < 0.5 for _ in pairs]
        places = rng.sample(
            ["park", "school", "shop", "farm", "garden", "house", "town", "market"], 3
        )
        text = " ".join(
            pair[not good].format(place)
            for pair, good, place in zip(pairs, right, places, strict=True)
        )
        made.append([text, 1 + sum(right), rng.randint(1, 4)])
    return made


def calibrate(folder, table, columns="accuracy, luck", *more):
    with (folder / "rated.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Essay", "Accuracy", "Luck"], *table])
    out = io.StringIO()
    options = [
        "--text-column",
        "essay",
        "--score-columns",
        columns,
        "--out",
        folder / "own.npz",
        *more,
    ]
    call_command("calibrate", folder / "rated.csv", *options, stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize("detector", ["", "off"])
def test_calibrate_learns_what_can_be_learned_and_claims_no_more(tmp_path, monkeypatch, detector):
    monkeypatch.setenv("TUTOR_DETECTOR", detector)
    # Copies must not flatter the figures.
    table = [*rows(40) * 2, ["", 1, 1], ["She goes to the sea.", "", 2]]
    found = json.loads(calibrate(tmp_path, table, "accuracy, luck", "--json"))
    assert (found["n"], [one["row"] for one in found["left_out"]]) == (80, [82, 83])
    assert found["traits"]["Accuracy"]["kappa"]["value"] > 0.6
    assert found["traits"]["Luck"]["kappa"]["value"] < 0.35
    own = scorer.load(tmp_path / "own.npz")
    assert (own.traits, own.about.format) == (("Accuracy", "Luck"), 1 if detector else 2)
    texts = [
        "She goes to the sea. We have seen a boat. They like my dog.",
        "she go at the sea we has saw an boat they is liking me dog",
    ]
    good, bad = (own.score(text).traits["Accuracy"].value for text in texts)
    assert good > bad + 1
    assert "cross-validation" in calibrate(tmp_path, table, "Accuracy")


@pytest.mark.parametrize(
    ("table", "columns", "cause"),
    [
        (rows(5), "accuracy", "at least 20"),
        (rows(30), "style", "no column “style”"),
        (rows(30), " , ", "names no column"),
        ([[text, 3, 3] for text, *_ in rows(30)], "accuracy", "nothing to learn"),
        ([*rows(30), ["She goes home.", "good", 1]], "accuracy", "Row 32 has “good”"),
    ],
)
def test_calibrate_refuses_what_it_cannot_fit(tmp_path, table, columns, cause):
    with pytest.raises(CommandError, match=cause):
        calibrate(tmp_path, table, columns)
    assert not (tmp_path / "own.npz").exists()
