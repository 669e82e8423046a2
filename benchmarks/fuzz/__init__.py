"""A seeded fuzzer for the parsers that passframe has of its own."""
