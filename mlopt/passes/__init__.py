"""The pass manager, pipelines, and the passes with their options."""
