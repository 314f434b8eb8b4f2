"""The client-level HLO dialect: its op on broadcast shapes."""
