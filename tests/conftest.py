import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("SLIPCHECK_DEBUG", raising=False)
    monkeypatch.setenv("SLIPCHECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
