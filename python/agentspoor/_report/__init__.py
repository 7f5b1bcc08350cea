"""Records as text for a terminal. Every line that these modules yield is inert."""
