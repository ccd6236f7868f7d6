"""Every way of reading a file, in two builds: few enough for a system that is slow to start."""

from tests.generator.test_never_stale import (  # noqa: F401
    NEW,
    READS,
    at_home,
    input_of,
    readers,
    shown,
    store,
)


def test_every_reader_follows_its_input(readers):  # noqa: F811
    cases = [case for case in READS if (readers.course / case).exists()]
    for case in cases:
        store(input_of(readers, case), NEW)
    with at_home(readers):
        readers.build()
    assert [case for case in cases if shown(readers, case) != str(NEW)] == []
