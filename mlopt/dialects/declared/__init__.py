"""Other dialects' ops, known only by what a TOML file says of their operands. Start with `loading`."""
