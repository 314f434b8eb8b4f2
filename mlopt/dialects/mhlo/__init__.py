"""The MHLO dialect: its ops that need no lowering to linalg before bufferization."""
