"""The public functions, one module for each. A search chooses here between local and fleet."""
