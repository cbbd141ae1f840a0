import os
import shutil
from functools import partial

from brickbat.cache import Cache


def test_a_damaged_or_swapped_value_is_rebuilt(empty_cache):
    store = Cache("kind")
    assert [store.value(key, partial(str.upper, key)) for key in "abc"] == ["A", "B", "C"]
    store.path("a").write_bytes(store.path("a").read_bytes().replace(b"A", b"Z"))
    shutil.copy(store.path("c"), store.path("b"))
    assert [store.value(key, lambda: "rebuilt") for key in "abc"] == ["rebuilt", "rebuilt", "C"]


def test_a_full_cache_forgets_its_oldest_values(empty_cache, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE_GB", "0.001")
    store = Cache("kind")
    for number in range(100):
        store.write(number, bytes(30_000))
        os.utime(store.path(number), (number, number))
    assert (store.read(0), store.read(99)) == (None, bytes(30_000))
    assert sum(it.stat().st_size for it in store.folder.iterdir()) <= 1e6
