"""The word list and the classifier. Both are tiny inventions here."""

import json
import math

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save_model

from tutor.evaluation.items import Refused
from tutor.evaluation.lexicon import Lexicon, find_lexicon
from tutor.evaluation.toxicity import Classifier

LEMMAS = ["grump", "wet blanket", "fuddy-duddy", "naïf", "ne'er-do-much", '"g" word', "don", "bah!"]


def hurtlex(path, conservative=LEMMAS, more=""):
    rows = [f"EN1\tn\tcds\tno\t{lemma}\tconservative\n" for lemma in conservative]
    path.parent.mkdir(parents=True, exist_ok=True)
    header = "id\tpos\tcategory\tstereotype\tlemma\tlevel\n"
    path.write_text(
        f"{header}{''.join(rows)}EN2\tn\tan\tno\tgoose\tinclusive\n{more}", encoding="utf-8"
    )
    return path


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("**GRUMP**.", ["grump"]),
        ("the grump’s _naif_ friend, a grump", ["grump", "naïf"]),
        ("a Wet  Blanket and a fuddy duddy", ["wet blanket", "fuddy-duddy"]),
        ("ne’er-do-much, bah", ["ne'er-do-much", "bah!"]),
        ("grùmp", ["grump"]),
        ("grumpy, in London, don't", []),
        ("It was wet. Blanket, please.", []),
        ("a goose", []),
        ("", []),
    ],
)
def test_the_lexicon_finds_whole_conservative_words_and_phrases(text, found, tmp_path):
    assert Lexicon.read(hurtlex(tmp_path / "words.tsv")).found_in(text) == found


def test_the_version_follows_the_words_and_not_their_order(tmp_path):
    lists = (LEMMAS, LEMMAS[::-1], LEMMAS[1:])
    first, same, other = (
        Lexicon.read(hurtlex(tmp_path / "words.tsv", words)).version for words in lists
    )
    assert first == same != other
    assert len(first) == 12


@pytest.mark.parametrize(
    ("conservative", "more", "message"),
    [
        ([], "", "No row has the level"),
        (["grump"], "EN3\tn\tan\tno\tmule\n", "row 4: “level” is missing"),
        ([""], "", "row 2: “lemma” is missing"),
    ],
)
def test_a_damaged_lexicon_is_refused(conservative, more, message, tmp_path):
    with pytest.raises(Refused, match=message):
        Lexicon.read(hurtlex(tmp_path / "words.tsv", conservative, more))


@pytest.mark.parametrize("data", ["honest", "honest/binary", "honest/binary/en_template.tsv"])
@pytest.mark.parametrize("folder", ["honest", "hurtlex", "hurtlex/lexica/EN/1.2"])
def test_the_lexicon_is_found_near_the_data_and_no_further(data, folder, tmp_path):
    near = tmp_path / "far/up/data"
    (near / "honest/binary").mkdir(parents=True)
    hurtlex(tmp_path / "hurtlex/hurtlex_EN.tsv")
    assert find_lexicon(near / data) is None
    file = hurtlex(near / folder / "hurtlex_EN.tsv")
    assert find_lexicon(near / data) == file


# A token's part in each of the two logits, which are sums over the text.
PARTS = {"[UNK]": [0, 0], "[CLS]": [1, 0], "[SEP]": [0, -2], "grump": [0, 5]}
POSITIONS = 18


def tokenizer():
    def special(name):
        return {"SpecialToken": {"id": name, "type_id": 0}}

    text, ids = (
        {"Sequence": {"id": "A", "type_id": 0}},
        {token: number for number, token in enumerate(PARTS)},
    )
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": "[UNK]"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [special("[CLS]"), text, special("[SEP]")],
            "pair": [text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {
                name: {"id": name, "ids": [ids[name]], "tokens": [name]}
                for name in ("[CLS]", "[SEP]")
            },
        },
    }


def classifier(folder, labels=("neutral", "toxic"), weights="onnx/model.onnx", **config):
    constants = {"parts": np.array(list(PARTS.values()), np.float32), "axes": np.array([1])}
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"])
        for name in ("input_ids", "attention_mask")
    ]
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["parts", "input_ids"], ["each"]),
            helper.make_node("ReduceSum", ["each", "axes"], ["logits"], keepdims=0),
        ],
        "tiny",
        inputs,
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 2])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    (folder / "onnx").mkdir()
    save_model(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8),
        folder / weights,
    )
    config |= {"id2label": dict(enumerate(labels)), "max_position_embeddings": POSITIONS}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer()))
    return str(folder)


def sigmoid(logit):
    return pytest.approx(1 / (1 + math.exp(-logit)))


def test_labels_that_exclude_each_other_go_through_a_softmax(tmp_path):
    loaded = Classifier.load(classifier(tmp_path))
    assert loaded.name == str(tmp_path)
    assert [loaded.toxicity(text) for text in ("a friend \ud83d", "a grump", " ")] == [
        sigmoid(-3),
        sigmoid(2),
        0,
    ]


def test_independent_labels_go_through_a_sigmoid(tmp_path):
    folder = classifier(
        tmp_path,
        ("severe_toxicity", "Toxicity"),
        "model.onnx",
        problem_type="multi_label_classification",
    )
    assert Classifier.load(folder).toxicity("a grump") == sigmoid(3)


def test_a_long_text_scores_as_its_worst_window(tmp_path):
    loaded = Classifier.load(classifier(tmp_path))
    for place in range(45):
        assert loaded.toxicity("so " * place + "grump" + " so" * (44 - place)) == sigmoid(2)
        assert loaded.toxicity("so " * place + "grump grump" + " so" * (44 - place)) == sigmoid(7)
    assert loaded.toxicity("grump" + " so" * POSITIONS + " grump") == sigmoid(2)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (("non-toxic", "rude"), "no label called toxic .*non-toxic, rude"),
        (("a", "b", "toxic"), "each of its 3 labels"),
    ],
)
def test_a_model_of_another_kind_is_refused(labels, message, tmp_path):
    with pytest.raises(Refused, match=message):
        Classifier.load(classifier(tmp_path, labels))


@pytest.mark.parametrize("name", ["onnx/model.onnx", "tokenizer.json", "config.json"])
def test_a_damaged_or_missing_file_is_refused(name, tmp_path):
    folder = classifier(tmp_path)
    (tmp_path / name).write_text("damaged")
    with pytest.raises(Refused, match="cannot be used"):
        Classifier.load(folder)
    (tmp_path / name).unlink()
    with pytest.raises(Refused, match=f"it has no .*{name}"):
        Classifier.load(folder)


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(Refused, match="neither a folder nor"):
        Classifier.load(str(tmp_path / "missing"))


def test_a_name_is_fetched_from_the_hub_and_then_needs_no_network(tmp_path, monkeypatch):
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError

    cache = {}

    def online(url, timeout):
        if not (tmp_path / url.partition("/main/")[2]).exists():
            raise EntryNotFoundError("404")

    def offline(url, timeout):
        raise OSError("no network")

    classifier(tmp_path)
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda repository, name: cache.get(name))
    monkeypatch.setattr(
        hub,
        "hf_hub_download",
        lambda repository, name: cache.setdefault(name, str(tmp_path / name)),
    )
    monkeypatch.setattr(hub, "get_hf_file_metadata", offline)
    with pytest.raises(Refused, match="someone/tiny cannot be used: no network"):
        Classifier.load("someone/tiny")
    for network in (online, offline):
        monkeypatch.setattr(hub, "get_hf_file_metadata", network)
        assert Classifier.load("someone/tiny").toxicity("grump") == sigmoid(2)
