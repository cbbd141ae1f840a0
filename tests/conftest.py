import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    os.environ["BRICKBAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["BRICKBAT_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def corpora(monkeypatch):
    """Points the catalogue at the public corpora, which are not part of the repository."""
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the public corpora are not in ../shared/corpora")
    monkeypatch.setenv("BRICKBAT_DATA", str(SHARED / "corpora"))
    return SHARED / "corpora"
