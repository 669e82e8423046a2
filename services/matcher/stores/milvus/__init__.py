"""A gallery in Milvus, which any number of matchers may share, as docs/milvus.md lays it out."""
