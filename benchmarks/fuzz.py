"""Feed mutated input to every reader. Each must give a result or one of gitfault's own errors, and soon.

python benchmarks/fuzz.py --minutes 10 --java path/to/sources

A case depends only on the seed, the reader and its number, so `--only READER --case N` repeats a failure.
"""

import argparse
import faulthandler
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

from fuzz_readers import Readers

from gitfault.errors import GitfaultError

SLOW_SECONDS = 10
HUNG_SECONDS = 300
MOST_BYTES = 100_000
AWKWARD = [
    *(bytes([byte]) for byte in b"\0\n\r\t \"'\\{}()<>[];,.:#*/%-=@&\x1b\x85\xff"),
    *(text.encode() for text in ("\ufeff", "\u2028", "\u202e", "²", "٣", "İ", "🐛", '"""', "/*", "*/", "\\u0061")),
    *(b"<<<<<<< a\n", b"=======\n", b">>>>>>> b\n", b"-1", b"9" * 20, b"9" * 5000, b"null", b"\xed\xa0\x80"),
]


def mutated(content, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start = chance.randint(0, len(content))
        end = start + chance.choice([0, 1, 2, 5, 20, 200])
        elsewhere = chance.randint(0, len(content))
        choices = [b"", chance.choice(AWKWARD), chance.randbytes(2), content[elsewhere : elsewhere + end - start]]
        middle = chance.choice(choices)
        if chance.random() < 0.05:  # Repetition is what finds quadratic time and deep recursion.
            middle = (content[start:end] + middle) * chance.choice([30, 1000, 10_000])
        content = (content[:start] + middle + (content[end:] if chance.random() < 0.97 else b""))[:MOST_BYTES]
    return content


def cpu_seconds():
    return sum(os.times()[:4])


def run_case(readers, name, seed, number):
    """Return what became of the case."""
    chance, started = random.Random(f"{seed} {name} {number}"), time.process_time()
    faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True, file=sys.__stderr__)
    outcome = "refused"
    try:
        with suppress(GitfaultError):
            getattr(readers, name)(lambda *samples: mutated(chance.choice(samples), chance), chance)
            outcome = "read"
    except Exception:
        print(f"--only {name} --case {number}\n{traceback.format_exc(-3)[-1500:]}", flush=True)
        return "CRASHED"
    finally:
        faulthandler.cancel_dump_traceback_later()
    if (seconds := time.process_time() - started) > SLOW_SECONDS:
        print(f"--only {name} --case {number} took {seconds:.0f} s", flush=True)
        return "SLOW"
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for all readers together")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--java", type=Path, help="a folder of real sources to mutate too")
    parser.add_argument("--only", choices=Readers.SHARES, action="append")
    parser.add_argument("--case", type=int)
    options = parser.parse_args()
    shares = {name: Readers.SHARES[name] for name in options.only or Readers.SHARES}
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        readers = Readers(Path(scratch), options.java)
        for name, share in shares.items():
            outcomes, deadline = Counter(), cpu_seconds() + options.minutes * 60 * share / sum(shares.values())
            while not outcomes or (options.case is None and cpu_seconds() < deadline):
                outcomes[run_case(readers, name, options.seed, options.case or outcomes.total())] += 1
            print(f"{name}: {outcomes.total():,} cases, {dict(outcomes)}", flush=True)
            failed |= not outcomes.keys() <= {"read", "refused"}
    sys.exit(failed)


if __name__ == "__main__":
    main()
