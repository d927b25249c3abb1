"""The first cases of benchmarks/fuzz.py."""

import pytest
from fuzz import run_case
from fuzz_readers import Readers


@pytest.mark.parametrize("reader", Readers.SHARES)
def test_mutated_input_is_read_or_refused(tmp_path, reader):
    readers = Readers(tmp_path)
    outcomes = {run_case(readers, reader, 1, number) for number in range(3 if reader == "history" else 40)}
    assert "read" in outcomes
    assert outcomes <= {"read", "refused"}
