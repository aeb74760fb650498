"""What `coupling_test` is made of.

splits.py   which rows are fitted and which are tested, and under which null
blocks.py   the default null, for rows and for groups
shifts.py   the nulls that displace one view's rows

A null has two steps. `features` turns one view's held-out sources, (n_rows, k), into
values and energies, (k, 2, n_rows), scaled so that the mean of a product is a
correlation. `test` turns a list of pairs of those into the statistics, the p-values and
the adjusted p-values, each of shape (n_pairs, k).
"""
