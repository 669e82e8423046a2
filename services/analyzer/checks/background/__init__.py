"""The wall behind the person."""
