"""Every download says what to do when a firewall blocks the hub's Xet transport."""

import huggingface_hub as hub
import pytest

from tutor.evaluation.items import Refused
from tutor.evaluation.toxicity import Classifier
from tutor.language.scorer import encoder
from tutor.language.scorer.terms import ScorerError
from tutor.llm import embedded, embeddings


@pytest.fixture(autouse=True)
def _blocked(monkeypatch, tmp_path):
    def download(*args, **options):
        raise RuntimeError(
            "Data processing error: CAS service error : ReqwestMiddleware Error: Request failed"
        )

    monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", "someone/tiny")
    monkeypatch.setattr(embeddings, "_loader", embeddings._Loader())
    monkeypatch.setattr(hub, "list_repo_files", lambda name: ["tiny.gguf"])
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *args: None)
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda url, timeout: None)
    monkeypatch.setattr(hub, "hf_hub_download", download)


@pytest.mark.parametrize(
    ("use", "refusal"),
    [
        (lambda: embedded.open_endpoint().__enter__(), embedded.NoModel),
        (encoder.fetch, ScorerError),
        (lambda: embeddings.embed(["Hello"]), embeddings.EmbeddingsUnavailable),
        (lambda: Classifier.load("someone/tiny"), Refused),
    ],
)
def test_a_blocked_transport_gets_advice(use, refusal):
    with pytest.raises(refusal, match=r"CAS service error.*HF_HUB_DISABLE_XET=1"):
        use()
