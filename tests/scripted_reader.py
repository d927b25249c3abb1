"""Stands in for a language model: python scripted_reader.py KIND LOG_FOLDER, with a prompt on stdin."""

import json
import os
import random
import re
import sys
import time
from pathlib import Path

BUG = "limit(13, "
FAULT = "It skips <b>the last</b> [item](http://x.invalid) \x1b[31m\n::error::of the list."


def methods_in(prompt):
    """Return each id's numbered lines."""
    sections = re.split(r"^### (\w+)$", prompt, flags=re.MULTILINE)[1:]
    lines = (re.findall(r"^(\d+)[|+] (.*)", text, re.MULTILINE) for text in sections[1::2])
    return dict(zip(sections[::2], lines, strict=True))


def answer(kind, prompt):
    entries = []
    for name, lines in methods_in(prompt).items():
        line = next((int(number) for number, text in lines if BUG in text), None)
        ratings = {
            "perfect": 90 if line else 10,
            "guessing": random.Random(name).randint(0, 100),
            "constant": 50,
            "size": min(5 * len(lines), 100),
        }
        suspicion = {"fault": FAULT, "line": line} if kind == "perfect" and line else {}
        entries.append({"id": name, "rating": ratings[kind], **suspicion})
    return f"Here is my review:\n```json\n{json.dumps({'methods': entries})}\n```\nI hope that it helps."


def main(kind, log):
    prompt = sys.stdin.buffer.read().decode()
    earlier_calls = len(list(log.iterdir()))
    call = {"prompt": prompt, "files": [file.name for file in Path.cwd().iterdir()], "pid": os.getpid()}
    (log / f"{earlier_calls}-{os.getpid()}.json").write_text(json.dumps(call))
    if kind == "cut-off":
        print(answer("perfect", prompt).rpartition('"rating"')[0])
    elif kind == "prose":
        print("I can't help with that.")
    elif kind == "stalling" and earlier_calls == 2:
        time.sleep(60)
    else:
        print(answer("perfect" if kind == "stalling" else kind, prompt))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
