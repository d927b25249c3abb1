"""Mining in three steps: `miner` walks the graph, `workers` compare file versions, `replay` joins them in order."""
