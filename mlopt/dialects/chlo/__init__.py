"""The client-level HLO dialect: special functions, and an op on broadcast shapes."""
