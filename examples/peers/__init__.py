"""The other side of each adapter, on loopback: for the demos, the tests and the benchmark."""
