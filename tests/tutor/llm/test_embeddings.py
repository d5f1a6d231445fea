from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from tests.support.no_encoder import break_encoder
from tutor.llm import embeddings
from tutor.llm.embeddings import EmbeddingsUnavailable, embed


def test_texts_that_mean_the_same_are_nearer():
    car, automobile, soup = embed(
        ["I bought a car", "I purchased an automobile", "The soup is cold"]
    )
    assert car @ automobile > car @ soup + 0.3


def test_every_text_gets_a_unit_row():
    rows = embed(["", "你好 🙂", "\ud83d", "word " * 10_000])
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1] * 4, abs=1e-5)
    assert embed([]).shape == (0, rows.shape[1])


def test_a_vector_depends_on_no_other_text_or_thread():
    texts = [f"sentence number {n} " * n for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert np.array_equal(
            np.vstack(list(pool.map(embed, [[text] for text in texts]))), embed(texts)
        )


def test_a_cached_encoder_needs_no_network(monkeypatch):
    expected = embed(["hello"])
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    monkeypatch.setattr(embeddings, "_loader", embeddings._Loader())
    assert np.array_equal(embed(["hello"]), expected)


@pytest.mark.parametrize(("wait", "tries"), [(300, 1), (0, 3)])
def test_a_failure_names_its_cause_and_is_remembered_for_a_while(monkeypatch, wait, tries):
    attempts = break_encoder(monkeypatch)
    monkeypatch.setattr(embeddings, "RETRY_AFTER_SECONDS", wait)
    for _ in range(3):
        with pytest.raises(EmbeddingsUnavailable, match="no network"):
            embed(["hello"])
    assert len(attempts) == tries
