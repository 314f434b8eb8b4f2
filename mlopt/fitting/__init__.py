"""Rewrites a tensor program so that it needs less memory: fuse, reorder, tile. `search` is the way in.

- A *draft* is one version of a function's body. The *written* draft is the one that came in.
- A *step* is an op that computes something. A *blank* tensor is an empty one, or a fill of one. Blank tensors,
  constants and views *float*: they go wherever their users go.
- The *estimate* counts live bytes on tensors. The *footprint* is what the planner finds on buffers.
- A result that is computed in a buffer from outside its block has that value as its *lender*.
- *Work* is arithmetic. A *launch* is one run of one loop nest, such as a linalg op.
"""
