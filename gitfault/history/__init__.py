"""Commits to method changes, identity and line origins; fixes, SZZ and releases as queries on them."""
