"""The script that trains the fix classifier."""

from pathlib import Path

import numpy as np
from fix_labels import Example
from train_fixes import TrainingData, train, word_matrix

from gitfault.labels.fixes.messages import parse_message


def test_training_learns_the_words_that_projects_share_and_no_names():
    chances = {"Fix a leak in acme": 1.0, "Add an option to acme": 0.0}
    examples = [
        Example(f"shop/{project}", "", chance, f"{message} {'jargon' * (project == 0)}", Path())
        for project in range(8)
        for message, chance in chances.items()
    ]
    words, terms = word_matrix(examples, names={"acm"})
    diffs = {"test files": np.array([example.chance for example in examples])}

    model = train(TrainingData(examples, words, terms, diffs), np.ones(len(examples), bool))

    leak, option = model.score_messages([parse_message("Fix the leak"), parse_message("Add the option")])
    assert leak > 0 > option
    assert model.score_diffs({"test files": np.ones(1)}) > 0
    assert {"acm", "jargon"}.isdisjoint(word for term in terms for word in term)
