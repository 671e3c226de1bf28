import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache. Parallel workers share one."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PTA_WORKBENCH_CACHE", str(shared / "cache"))
        yield


@pytest.fixture(autouse=True)
def studies(tmp_path, monkeypatch):
    monkeypatch.setenv("PTA_WORKBENCH_STUDIES", str(tmp_path / "studies"))
    return tmp_path / "studies"


@pytest.fixture(scope="session")
def reference():
    default = Path(__file__).parents[2] / "shared"
    folder = Path(os.environ.get("PTA_REFERENCE_DATA", default))
    if not (folder / "problems").is_dir():
        pytest.skip(f"no reference data in {folder}; set PTA_REFERENCE_DATA")
    return folder


@pytest.fixture(scope="session")
def core(private_cache):
    """The E. coli core example: glucose, with FRD7 closed."""
    import pta_core

    return pta_core.load("example:ecoli-core")


@pytest.fixture(scope="session")
def textbook(private_cache):
    """E. coli core as cobra ships it."""
    import pta_core
    from pta_core.network.files import bundled_model

    return pta_core.load(bundled_model("textbook"))
