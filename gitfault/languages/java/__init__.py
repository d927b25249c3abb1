"""The only code that knows Java: methods, classes, statements, their measures, and what is production code."""
