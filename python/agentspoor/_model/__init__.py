"""The records, options and errors of the public interface. Nothing here reads evidence."""
