"""Which commits are bug fixes, which commits brought the bugs in, and which methods held them."""
