"""General passes, which keep a program in the dialects that it has."""
