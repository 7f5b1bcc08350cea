"""From lines of code to the calls that wrote them. docs/tracing.md has the method."""
