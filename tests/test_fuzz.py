"""The first cases of benchmarks/fuzz.py."""

import pytest
from fuzz import run_case
from fuzz_readers import Readers

CASES = {"history": 3, "targets": 200}  # A history is slow to read, and few mutated targets name a method.


@pytest.mark.parametrize("reader", Readers.SHARES)
def test_mutated_input_is_read_or_refused(tmp_path, reader):
    readers = Readers(tmp_path)
    outcomes = {run_case(readers, reader, 1, number) for number in range(CASES.get(reader, 40))}
    assert "read" in outcomes
    assert outcomes <= {"read", "refused"}
