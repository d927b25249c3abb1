"""What gitfault keeps on disk: one atomic write, the cache, and tables that users save."""
