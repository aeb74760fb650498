"""The search for sources: white arrays in, rotations out.

Once a view is white, its sources are one rotation away. To follow a default fit, read

1. `search`: the steps from a random start to a fitted model
2. `objective`: what a solver minimises, and its gradient by the angles
3. `tiles`: how a mean over all the rows is taken
4. `contrast`: the default objective
5. `kernels`: the compiled loops beneath it
6. `lbfgs`: the solver, and the part of the Hessian that it measures
7. `assignment` and `missed`: two jumps that no smooth search can make

The rest serves other options: `densities` and `student` are the paper's objectives, and
`classic` its solvers. `jacobi` is the solver of `SOBI`, and `canonical` that of `CCA`.
The default takes just one thing from them: `student.fit_nu`, which describes the tails
once the search is over.

The words and shapes are the same in every file:

width       The number of dimensions of the widest view. A narrower view is padded with
            sources that are always 0.
rotations   (n_views, width, width). Row k of ``rotations[i]`` gives source k of view i.
y           (n_views, width, rows). The sources, for some of the rows.
group       Source k of every view, ``y[:, k]``. It becomes one component of the model.
loss        What a solver minimises: the negative of a contrast or log-likelihood.
score       The derivative of the loss by each entry of y, scaled as for a single row.
by_x        A derivative with respect to x.
"""
