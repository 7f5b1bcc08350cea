"""What one session did: a module for each part of its summary."""
