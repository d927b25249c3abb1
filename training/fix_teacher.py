"""Fine-tunes a small language model on the labelled commits, and lets it label the same projects' other commits.

The shipped classifier learns from those labels too, and so gets some of the language model's knowledge of English.
This script needs `torch` and `transformers`; nothing else in the project does.
"""

import argparse
import gzip
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from fix_labels import Example, read_examples
from transformers import AutoModel, AutoTokenizer

from gitfault.git.commits import first_parent_changes, messages, walk
from gitfault.git.repository import Repository
from gitfault.history.scope import Scope
from gitfault.labels.fixes.messages import without_trailers
from gitfault.storage.files import replace_file

MODEL = "sentence-transformers/all-MiniLM-L12-v2"
EPOCHS = 2
BATCH = 32
LEARNING_RATE = 8e-5
MOST_TOKENS = 56
MOST_FROM_A_PROJECT = 5000
ID_DIGITS = 12

_IDENTIFIER = re.compile(r"(?<![\w.])[\w.#]*(?:[a-z][A-Z]|[a-z]\.[a-z]+\.)[\w.#]*")


def prose(message: str) -> str:
    """Shorten what would cost many tokens and say little."""
    text = re.sub(r"https?://\S+", "url", without_trailers(message))
    text = re.sub(r"\(#\d+\)|\d{3,}", "", re.sub(r"\b[A-Z][A-Z0-9]+-\d+", "#", text))
    short = " ".join(text.split())[:500]
    return _IDENTIFIER.sub(lambda name: "exception" if name[0].endswith(("Exception", "Error")) else "xyz", short)


class Teacher(torch.nn.Module):  # type: ignore[misc, unused-ignore]  # torch need not be installed
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.encoder = AutoModel.from_pretrained(MODEL).eval()  # no dropout
        self.encoder.embeddings.requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 1)

    def forward(self, tokens: Any) -> Any:
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(**tokens).last_hidden_state
        mask = tokens["attention_mask"][..., None]
        return self.head((states.float() * mask).sum(1) / mask.sum(1))[:, 0]

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Any]]:
        """Group texts of about the same length, so that little time goes on padding."""
        tokens = self.tokenizer(list(texts), truncation=True, max_length=MOST_TOKENS)["input_ids"]
        order = sorted(range(len(texts)), key=lambda row: len(tokens[row]) + 2 * random.random())
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            yield rows, self.tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")

    def learn(self, examples: Sequence[Example]) -> None:
        texts = [prose(example.message) for example in examples]
        chances = torch.tensor([example.chance for example in examples])
        batches = [batch for _ in range(EPOCHS) for batch in sorted(self.batches(texts), key=lambda _: random.random())]
        groups = [{"params": self.encoder.encoder.parameters()}, {"params": self.head.parameters(), "lr": 1e-3}]
        optimizer = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.08 * steps), (steps - step) / (0.92 * steps))
        )
        for rows, tokens in batches:
            optimizer.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(self(tokens), chances[rows]).backward()
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1)
            optimizer.step()
            schedule.step()

    def chances(self, texts: Sequence[str]) -> list[float]:
        chances = torch.zeros(len(texts))
        with torch.no_grad():
            for rows, tokens in self.batches(texts):
                chances[rows] = self(tokens).sigmoid()
        return list(map(float, chances))


def unlabelled(clone: Path, examples: Sequence[Example]) -> dict[str, str]:
    """Sample commits that change production code, each with words of its own, and return their prose."""
    repo = Repository.discover(clone)
    changes = first_parent_changes(repo, [commit for commit in walk(repo, ["HEAD"]) if len(commit.parents) == 1])
    commits = sorted(commit for commit, files in changes.items() if any(Scope().is_mined(file.path) for file in files))
    seen = {prose(example.message) for example in examples}
    by_text = {prose(message.text): commit for commit, message in messages(repo, commits).items()}
    return dict(sorted((commit, text) for text, commit in by_text.items() if text not in seen)[:MOST_FROM_A_PROJECT])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, as OWNER/NAME")
    parser.add_argument("labels", type=Path, nargs="+", help="CSV files of repo,commit,label")
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("fix_labels_by_teacher.csv.gz"))
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    examples = read_examples(args.clones, args.labels)
    teacher = Teacher()
    teacher.learn(examples)
    lines = ["repo,commit,label\n"]
    for project in sorted({example.project for example in examples}):
        texts = unlabelled(args.clones / project, [example for example in examples if example.project == project])
        chances = teacher.chances(list(texts.values()))
        lines += (
            f"{project},{commit[:ID_DIGITS]},{chance:.2f}\n" for commit, chance in zip(texts, chances, strict=True)
        )
        print(project, len(texts), flush=True)
    replace_file(args.output, gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
