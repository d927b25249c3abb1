"""The report: one HTML file with its data, script, style and charting library inside."""
