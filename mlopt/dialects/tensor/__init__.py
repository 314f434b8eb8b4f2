"""The tensor dialect: immutable arrays."""
