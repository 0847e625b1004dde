import pytest
from hypothesis import HealthCheck, settings

from editors.lsp_client import Client
from slipcheck.engine.workers import Worker

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("SLIPCHECK_DEBUG", raising=False)
    monkeypatch.setenv("SLIPCHECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="module")
def worker():
    worker = Worker()
    yield worker
    worker.stop()


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with Client(folder, environment={"SLIPCHECK_CACHE_DIR": str(folder / ".cache")}) as client:
        yield client
    assert not [message for message in client.messages if "error" in message]
    assert not [shown for shown in client.sent("window/showMessage") if shown["type"] == 1]
