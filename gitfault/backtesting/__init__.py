"""Forward tests on the user's own history: of the list against simple rules, and of the hook against large diffs."""
