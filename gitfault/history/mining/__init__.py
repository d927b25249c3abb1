"""Mining, in three steps: `miner` walks the graph, `workers` compare file versions, and `replay` joins them in order."""
