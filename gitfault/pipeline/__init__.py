"""Runs the stages for one repository, and caches their results. The functions in `api` share these.

`project` gives the history and its labels. `forecasting` ranks the methods, and `assessing` judges a change.
`readings`, `copies` and `marks` add an audit's opinions, the unfixed copies and what has been reviewed.
"""
