"""One folder per dialect, with up to four facets: ops, canonicalize, bufferize and semantics."""
