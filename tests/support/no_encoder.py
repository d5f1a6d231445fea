from tutor.llm import embeddings
from tutor.pipeline import danger, ghostwriting, router


def break_encoder(monkeypatch):
    """As on a machine that cannot download it. Returns the list of attempts."""
    attempts = []

    def fail(name):
        attempts.append(name)
        raise OSError("no network")

    monkeypatch.setattr(embeddings, "_file", fail)
    monkeypatch.setattr(embeddings, "_loader", embeddings._Loader())
    for module, name in [
        (router, "_scores"),
        (ghostwriting, "_scores"),
        (danger, "passages"),
        (danger, "_score"),
    ]:
        # Past the remembered answers.
        monkeypatch.setattr(module, name, getattr(module, name).__wrapped__)
    return attempts
