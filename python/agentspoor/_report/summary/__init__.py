"""A summary as sections of items, and those as text or Markdown. A replay draws them too."""
