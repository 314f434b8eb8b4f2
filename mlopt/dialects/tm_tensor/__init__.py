"""The ops that torch-mlir leaves beside linalg, since no loop nest over indexing maps describes them."""
