"""A language model reads the top of the list, and its ratings count as far as a test has shown them to be right.

`planning` picks the methods and the `controls`. `excerpts` and `prompts` turn them into text, which goes to the user's
`command` or into a `folder`. The `answers` are checked and kept in the `store`. From there `opinions` gives each method
a factor for its risk, by the `trust` that was measured on the controls.
"""

# The defaults of `git fault audit`. They are here so that its help loads nothing else.
DEFAULT_BUDGET = "20%"
BATCH_TOKENS = 8000
CALLS = 4
TIMEOUT_SECONDS = 600
