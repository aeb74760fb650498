"""White arrays in, rotations out.

Read the files in this order:

- `sample`: the white views, cut into tiles, and the sweeps over them
- `objective`: what a solver needs to know of the thing that it minimises
- `sqrt`: the simplest objective; `student`: one with parameters, in NumPy
- `negentropy`: the own term, which is ICA; `shared`: the shared term
- `contrast`: their sum, which is the default objective
- `point` and `curvature`: the gradient at a place in the search, and its Hessian
- `quasi_newton`: the solver for every objective; `classic`: the paper's solvers
- `assignment`: which source of each view belongs to which group
- `missed`: the jump to a correlation that the search has missed
- `route`: the steps from a random start to a fitted model
- `jacobi`: the joint diagonaliser of `SOBI`, which needs none of the above
- `tails`: the `nu_` that describes a fitted group
- `compiled`, `products` and `threads`: how it runs fast, and alike on any core count

A *group* is source k of every view that has more than k dimensions. Rotations are
stored as one array of shape (n_views, width, width), where `width` is that of the
widest view and narrower views are padded with an identity matrix.
"""
