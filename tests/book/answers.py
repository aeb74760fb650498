"""What students might write, as edits to the masters' solutions, for every check.

A right answer is ``(old, new)``. A wrong one adds what the check must say.
"""

CENTRE = "centred = X - X.mean(axis=0)"
DIVISOR = ("centred / len(X)", "centred / (len(X) - 1)")
AXES = "return np.diag(E.T @ C @ E), E"
FOBI = "np.linalg.eigh(B).eigenvectors"
GRID = "np.arange(-45, 45)"
ANGLE = "return angles[contrast.argmax()]"
SWEEPS = "for _ in range(10):"
EVERY = "np.transpose(np.triu_indices(Y.shape[1], 1))"
LAGGED = "Z[:-lag].T @ Z[lag:]"
AMUSE = "np.linalg.eigh(lagged + lagged.T).eigenvectors"
MEANS = "X1 - X1.mean(axis=0), X2 - X2.mean(axis=0)"
REGRESS = "np.linalg.solve(X1.T @ X1, X1.T @ (X2 @ w2))"
SINGULAR = "np.linalg.svd(first.T @ second, compute_uv=False)"
DENSITY = "np.logaddexp(*log_joint(S, p, quiet, loud, rho))"
CHANCE = "np.exp(joint[1] - np.logaddexp(*joint))"
STATES = "return p, quiet, loud, rho"
GUESS = "0.5, S.var() / 2, S.var() * 2, 0.0"
PAIRS = "return Y1, Y2"
WEIGHTS = "1 / (1 + (Y**2).sum(axis=0))"
TURN = "pair @ np.linalg.eigh(form).eigenvectors"
FRESH = "for view in Y:\n        w = weights(Y)"
PLANES = "np.transpose(np.triu_indices(Y.shape[2], 1))"
ASSIGN = "linear_sum_assignment(correlations, maximize=True)"
MATCH = "return order, correlations[rows, order].sum()"
ORDERS = "return orders"
ENERGIES = "np.log1p(a**2), np.log1p(b**2)"
DRAW = "products[trials, rng.permutation(trials)].sum()"
COUNT = "np.array(draws) >= observed"
PATCHES = "return left, right, frame"
CORRELATE = "return (first * second).mean(axis=0)"
SHUFFLE = "rng.permutation(order[frame == number])"
ERROR = "np.sqrt((len(values) - 1) * np.var(values))"


def ignoring_rng(call):
    """Return two wrong answers, whose call uses a generator of their own."""
    kept = "globals().setdefault('own', np.random.default_rng(0))."
    return [
        (call, call.replace("rng.", "np.random.default_rng()."), "everything from rng"),
        (call, call.replace("rng.", kept), "everything from rng"),
    ]


WRONG = {
    "axes": [
        (CENTRE, "centred = X", "subtract the mean"),
        (AXES, f"{AXES}.T", "Result 2 .* Transpose it"),
        (AXES, "return E", "must return 2 results"),
        (AXES, "return np.diag(E.T @ C @ E)[::-1], E", "variances along your axes"),
        (AXES, "return np.diag(E.T @ C @ E), C @ E", "length 1"),
        ("w -= E[:, :k] @ (E[:, :k].T @ w)", "pass", "not orthogonal"),
        ("range(300)", "range(3)", "a few hundred times"),
        ("w / np.linalg.norm(w)", "w", "Normalise"),
        (AXES, "return np.linalg.eigh(C)", "without eigh"),
        (AXES, "import scipy.linalg as la; la.orth(C)", "svd or a routine that calls"),
        (AXES, "from sklearn.decomposition import PCA as P; P().fit(X)", "sklearn"),
    ],
    "whiten": [
        (CENTRE, "centred = X", "not centred"),
        ("identity / np.sqrt(np.trace(C))", "identity", "does c put every m"),
        ("np.sqrt(np.trace(C))", "np.trace(C)", "units of 1e-06, does c"),
        ("range(100)", "range(3)", "Iterate until"),
        ("np.trace(C)", "C.max()", "strongly correlated columns"),
        ("3 * identity - M", "3 - M", "with 3 I"),
        ("centred @ V.T, V", "centred @ V.T, np.linalg.inv(V)", "V does not give Z"),
        ("centred @ V.T, V", "centred @ V.T", "must return 2 results"),
        (CENTRE, "np.linalg.cholesky(np.cov(X.T))", "without cholesky"),
        (CENTRE, "import coactlib; coactlib.Whitening().fit(X)", "without coactlib"),
    ],
    "moment": [
        (FOBI, f"{FOBI}.T", "which are columns"),
        ("Z.T * (Z**2).sum(axis=1)", "Z.T", "eigenvectors of B"),
        ("(Z**2).sum(axis=1)", "np.linalg.norm(Z, axis=1)", "squared length"),
        ("Z, _ = whiten(X)", "Z = X - X.mean(axis=0)", "Whiten first"),
        (f"Z @ {FOBI}", "unmix_by_pairs(X)", "not the axes of B"),
    ],
    "angle": [
        (GRID, "np.arange(-45, 45, 5)", "finer grid"),
        (GRID, "np.arange(0, 90, 3)", "finer grid"),
        (GRID, "np.arange(46)", "whole quarter turn"),
        (ANGLE, "return -angles[contrast.argmax()]", "wrong sign"),
        (ANGLE, "return np.degrees(angles[contrast.argmax()])", "radians"),
        ("contrast.argmax()", "contrast.argmin()", "largest sum"),
        ("q, q, q, q) - 3)", "q, q, q, q))", "less its 3"),
        ("- 3) ** 2", "- 3)", "squared kurtoses"),
        ("in (first, second)", "in [first]", "both columns"),
    ],
    "pairs": [
        (SWEEPS, "for _ in range(1):", "repeat the sweep"),
        (EVERY, "[[k, k + 1] for k in range(Y.shape[1] - 1)]", "every pair"),
        ("[[c, -s], [s, c]]", "[[c, s], [-s, c]]", "by its best angle"),
        ("[[c, -s], [s, c]]", "[[c, s], [s, c]]", "correlated"),
        ("Y, _ = whiten(X)", "Y = X - X.mean(axis=0)", "Whiten first"),
    ],
    "lag": [
        (LAGGED, "Z[:-1].T @ Z[1:]", "use the argument `lag`"),
        (LAGGED, "X[:-lag].T @ X[lag:]", "of the white data"),
        (AMUSE, f"{AMUSE}.T", "which are columns"),
        (LAGGED, "Z.T @ Z", "lagged covariance"),
        (AMUSE, "np.linalg.eig(lagged).eigenvectors", "symmetric"),
        (AMUSE, "np.linalg.svd(lagged).U", "not singular vectors"),
        (f"Z @ {AMUSE}", f"(Z @ {AMUSE})[lag:]", "should have .20000, 3"),
    ],
    "turns": [
        (MEANS, "X1, X2", "subtract the means"),
        (REGRESS, "X1.T @ (X2 @ w2)", "least squares"),
        ("range(100)", "range(1)", "100 turns"),
        ("(X2 @ w2).std()", "np.linalg.norm(w2)", "variance 1"),
        ("return w1, w2", "return X1 @ w1, X2 @ w2", "should have .3,"),
        (
            MEANS,
            f"(np.linalg.qr(X).Q * 500**0.5 for X in ({MEANS}))",
            "map the weights",
        ),
        (MEANS, f"(X / X.std(axis=0) for X in ({MEANS}))", "map the weights back"),
        ("(X2 @ w2).std()", "np.mean((X2 @ w2) ** 2)", "Scale both"),
        ("return w1, w2", "canonical_correlations(X1, X2)", "without svd"),
        ("return w1, w2", "import coactlib; coactlib.CCA().fit([X1, X2])", "coactlib"),
    ],
    "partial": [
        ("[np.ones(len(X1)), confounders]", "[confounders]", "remove the means"),
        ("[np.ones(len(X1)), confounders]", "[np.ones(len(X1))]", "residuals"),
        ("len(X1)), confounders]", "len(X1)), confounders[:, 0]]", "all the confound"),
        ("R in residuals", "R in [residuals[0], X2]", "both views"),
        ("np.linalg.qr(R).Q", "R / np.linalg.norm(R, axis=0)", "whiten them"),
        (SINGULAR, f"{SINGULAR} ** 2", "squares"),
        (SINGULAR, f"{SINGULAR} * (len(X1) - 1) / len(X1)", "0.9975 times .* T - 1"),
        ("first.T @ second", "first.T @ second * 400 / 399", "1.0025 times"),
        (SINGULAR, "canonical_correlations(*residuals)", "without subspace_angles"),
    ],
    "density": [
        ("np.pi * v *", "np.pi * np.sqrt(v) *", "a constant is wrong"),
        ("[[1 - p], [p]]", "[[p], [1 - p]]", "each state's chance"),
        ("distance / (2 * v)", "distance / v", "exponent"),
        ("- 2 * rho * S.prod", "+ 2 * rho * S.prod", "exponent"),
        (DENSITY, f"np.log(np.exp({DENSITY}))", "Stay in logarithms"),
        (DENSITY, "log_joint(S, p, quiet, loud, rho).sum(axis=0)", "add the two"),
        ("joint[1] -", "joint[0] -", "loud state's share"),
        (DENSITY, "multivariate_normal([0, 0]).logpdf(S)", "without logpdf"),
    ],
    "fit": [
        ("weights=chance) / 2", "weights=chance)", "2v"),
        ("weights=1 - chance", "weights=chance", "variances are equal"),
        (STATES, "return p, quiet**0.5, loud**0.5, rho", "two variances"),
        ("rho = 2 * (weights", "rho = (weights", "factor 2 in step 3"),
        ("[[1 - p], [p]]", "[[p], [1 - p]]", "Does chance_loud pass"),
        ("range(200)", "range(5)", "200 rounds"),
        ("chance / loud + (1 - chance) / quiet", "np.ones(len(S))", "step 3's weights"),
        ("p = chance.mean()", "p = np.mean(chance > 0.5)", "Return p"),
    ],
    "coactivated": [
        (PAIRS, "return Y1, Y2[:, ::-1]", "orders differ"),
        (PAIRS, "return Y1.T, Y2.T", "Transpose it"),
        ("qr(X - X.mean(axis=0))", "qr(X)", "not centred"),
        (" * np.sqrt(len(X))", "", "variance 1"),
        ("Z[i] = Z[i] @ rest[i][:, :-1]", "pass", "orthogonal to the earlier"),
        ("Z[i].T * y**2", "Z[i].T * y", "partner's energy"),
        ("Z[i].T * y**2", "Z[i].T * (Z[i] ** 2).sum(axis=1)", "partner's energy"),
    ],
    "cost": [
        (".mean(axis=0).sum()", ".sum()", "average over samples"),
        (".mean(axis=0).sum()", ".mean()", "sum over groups"),
        ("np.log1p((Y**2).sum(axis=0))", "np.log1p(Y**2).sum(axis=0)", "over views"),
        (WEIGHTS, "1 / (1 + Y[0] ** 2)", "group's energy"),
        (WEIGHTS, "1 / (1 + Y**2)", "should have .40, 4"),
    ],
    "turn": [
        ("w[:, 0] - w[:, 1]", "w[:, 1] - w[:, 0]", "maximum"),
        ("w[:, 0] - w[:, 1]", "w[:, 0]", "difference of its two weights"),
        (TURN, "np.linalg.eigh(form).eigenvectors", "should have .30, 2"),
        (TURN, "pair @ form", "not a rotation"),
        (
            TURN,
            "min((rotated(pair, a) for a in range(180)),"
            "key=lambda y: (w * y**2).sum())",
            "exact eigenvectors",
        ),
    ],
    "sweep": [
        (FRESH, "w = weights(Y)\n    for view in Y:", "stale"),
        ("w = weights(Y)", "w = 1 / weights(Y)", "cost rose"),
        ("w = weights(Y)", "w = weights(view[None])", "all the views"),
        ("w[:, columns])", "w[:, :2])", "its pair's weights"),
        ("for view in Y:", "for view in Y[1:]:", "every view"),
        ("for view in Y:", "for view in [*Y, *Y]:", "each pair once"),
        (PLANES, "[[k, k + 1] for k in range(Y.shape[2] - 1)]", "every pair"),
        ("view[:, columns] = turn", "turn", "store the turned"),
    ],
    "match": [
        ("maximize=True", "maximize=False", "maximise the sum"),
        (MATCH, MATCH.replace("n order", "n np.argsort(order)"), "inverted"),
        (ASSIGN, "np.arange(d), correlations.argmax(axis=1)", "each column of B once"),
        ("order].sum()", "order].mean()", "sum to"),
        ("np.log1p(A**2).T, np.log1p(B**2).T", "A.T, B.T", "Correlate log"),
        ("np.corrcoef(np.log1p(A", "np.cov(np.log1p(A", "correlations of log"),
    ],
    "couple": [
        (ORDERS, "return np.argsort(orders)", "inverted"),
        (ORDERS, "return orders[1:]", "should have .6, 5"),
        (ORDERS, "return list(placed.values())", "by view"),
        ("Y[i][:, placed[i]]", "Y[i]", "in its new order"),
        ("for i in placed", "for i in [0]", "every placed view"),
        ("for i in placed", "for i in list(placed)[-1:]", "every placed view"),
        ("max(offers", "min(offers", "largest sum"),
    ],
    "trials": [
        ("(1 + np.sum(", "(np.sum(", "count the observed"),
        ("(1 + n_draws)", "n_draws", "1/40"),
        (COUNT, "np.array(draws) <= observed", "draws that reach"),
        (DRAW, "(a * rng.permuted(b, axis=0)).sum()", "each trial as a whole"),
        (DRAW, "a.ravel() @ rng.permutation(b.ravel())", "whole trials"),
        (DRAW, "(a * np.roll(b, rng.integers(b.size))).sum()", "whole trials"),
        (DRAW, "products[trials, trials[::-1]].sum()", "new order for each draw"),
        (
            COUNT,
            "abs(draws - np.mean(draws)) >= abs(observed - np.mean(draws))",
            "one-s",
        ),
        *ignoring_rng("rng.permutation(trials)"),
        (ENERGIES, "a**2, b**2", "log.1 . y.2"),
        (ENERGIES, "a, b", "energy correlation"),
        (
            ENERGIES,
            "__import__('coactlib').coupling_test(None, [a, b])",
            "without coactlib",
        ),
    ],
    "holm": [
        ("np.arange(m, 0, -1)", "m", "m - 1"),
        ("np.arange(m, 0, -1)", "np.arange(1, m + 1)", "m - 1"),
        ("adjusted[order] =", "adjusted[:] =", "given order"),
        ("np.maximum.accumulate", "", "largest before it"),
        (
            "np.maximum.accumulate",
            "(lambda r: np.maximum(r, [0, *r[:-1]]))",
            "far back",
        ),
        (".clip(max=1)", "", "Cap"),
    ],
    "patches": [
        ("start + size + gap", "start + gap", "wrong place"),
        ("height - size + 1", "height - size", "upper end"),
        (".astype(float)", "", "floats"),
        (".astype(float)", " / 255", "unchanged"),
        (".reshape(T, -1)", ".mT.reshape(T, -1)", "row by row"),
        (".reshape(T, -1)", "", "should have .2000, 4"),
        (PATCHES, f"{PATCHES} * 1.0", "as integers"),
        (PATCHES, "return left, right, top", "frame that each row came from"),
        *ignoring_rng("rng.integers(n_frames"),
        *ignoring_rng("rng.integers(height"),
        *ignoring_rng("rng.integers(width"),
        ("rng.integers", "np.random.randint", "nothing from np.random"),
    ],
    "coactivation": [
        ("log1p(standardise(Y)", "log1p(((Y - Y.mean()) / Y.std(axis=0))", "own mean"),
        ("np.log1p(standardise(Y) ** 2)", "np.log1p(Y**2)", "own mean"),
        ("log1p(standardise(Y)", "log1p((Y - Y.mean(axis=0))", "own deviation"),
        ("np.log1p(standardise(Y) ** 2)", "standardise(Y) ** 2", "Correlate log"),
        ("(first * second)", "(first * second[:, ::-1])", "column k with column k"),
        (CORRELATE, "return first.T @ second / len(Y1)", "should have .3,"),
        (
            CORRELATE,
            "from coactlib import metrics; metrics.energy_correlation([Y1, Y2])",
            "without coactlib",
        ),
    ],
    "control": [
        ("return order", "return rng.permutation(order)", "left its frame"),
        ("return order", "return np.lexsort([rng.random(400), frame])", "not sorted"),
        ("return order", "return frame[order]", "row numbers"),
        ("np.arange(len(frame))", "np.arange(len(frame), dtype=float)", "integers"),
        ("in np.unique(frame)", "in range(frame.max())", "frame 40 are not shuffled"),
        (SHUFFLE, "np.roll(order[frame == number], rng.integers(99))", "not shuffled"),
        ("rng.permutation", "np.random.default_rng(0).permutation", "draw from rng"),
        ("rng.permutation", "np.random.permutation", "nothing from np.random"),
        *ignoring_rng(SHUFFLE),
    ],
    "error": [
        ("(len(values) - 1) * ", "", "multiplies a sum"),
        ("np.var(values)", "np.var(values, ddof=1)", "factor"),
        (ERROR, f"{ERROR} ** 2", "take its root"),
        ("block != number", "1 * (block != number)", "True and False"),
        ("block != number", "block == number", "all the rows but one whole block"),
        ("in np.unique(block)", "in range(len(set(block)))", "numbers have gaps"),
        (
            "np.var(values)",
            "np.mean((values - statistic(block >= 0)) ** 2)",
            "mean of the B values",
        ),
    ],
}

RIGHT = {
    "axes": [
        DIVISOR,
        (AXES, "return list(np.diag(E.T @ C @ E)[::-1]), -E[:, ::-1]"),
        (AXES, f"{AXES}.squeeze()"),
        ("np.linalg.norm(w)", "__import__('scipy.linalg').linalg.norm(w[None], 2)"),
        ("np.linalg.norm(w)", "np.linalg.norm(w[:, None], 2)"),
        ("E[:, :k] @ (E[:, :k].T @ w)", "E[:, :k] @ np.linalg.pinv(E[:, :k]) @ w"),
        (CENTRE, "X -= X.mean(axis=0); centred = X"),
    ],
    "whiten": [
        DIVISOR,
        ("centred @ V.T, V", "[-centred @ V.T, -V]"),
        ("np.abs(M - identity).max()", "np.linalg.norm(M - identity, 2)"),
        ("np.trace(C)", "np.abs(C).sum(axis=0).max()"),
    ],
    "moment": [
        DIVISOR,
        (FOBI, f"{FOBI}[:, ::-1] * [1, -1, 1]"),
        (FOBI, "np.linalg.svd(B).U"),
        ("eigh(B)", "eigh(np.cov(Z.T * np.linalg.norm(Z, axis=1)))"),
        (FOBI, "__import__('scipy.linalg').linalg.eig(B)[1] + 0j"),
    ],
    "angle": [
        (ANGLE, "return np.pi / 2 + angles[[contrast.argmax()]]"),
        (GRID, "np.arange(0, 360, 2)"),
        (GRID, "np.linspace(0, 90, 100)"),
        (GRID, "np.arange(0, 90, 0.1)"),
    ],
    "pairs": [
        DIVISOR,
        (EVERY, f"{EVERY}[::-1]"),
        (GRID, "np.arange(90)"),
        (GRID, "np.arange(0, 180, 2)"),
        (GRID, "np.linspace(-45, 45, 90)"),
        ("angle != 0", "abs(angle) > np.radians(1.5)"),
    ],
    "lag": [
        DIVISOR,
        (LAGGED, "Z.T @ np.roll(Z, lag, axis=0)"),
        (AMUSE, "np.linalg.eig(lagged + lagged.T).eigenvectors"),
    ],
    "turns": [
        ("return w1, w2", "return -w1[:, None], w2.tolist()"),
        (".std()", ".std(ddof=1)"),
        (REGRESS, "np.linalg.pinv(X1) @ (X2 @ w2)"),
        (REGRESS, "__import__('scipy.linalg').linalg.pinv(X1) @ (X2 @ w2)"),
        (REGRESS, "np.linalg.lstsq(X1, X2 @ w2)[0]"),
    ],
    "partial": [
        (SINGULAR, f"sorted({SINGULAR})"),
        ("np.linalg.qr(R).Q", "np.linalg.svd(R, full_matrices=False).U"),
        ("np.linalg.lstsq(design, X)[0]", "np.linalg.pinv(design) @ X"),
    ],
    "density": [
        (CHANCE, "1 / (1 + np.exp(joint[0] - joint[1]))"),
        (CHANCE, "__import__('scipy.special').special.softmax(joint, axis=0)[1]"),
        (DENSITY, f"list({DENSITY})"),
    ],
    "fit": [
        (STATES, "return np.array([1 - p, loud, quiet, rho])"),
        (GUESS, "0.1, S.var() / 100, S.var() * 10, np.corrcoef(S.T)[0, 1]"),
        (GUESS, "0.9, S.var() * 0.9, S.var() * 1.1, 0.0"),
        ("range(200)", "range(60)"),
    ],
    "coactivated": [
        (PAIRS, "return np.array([Y1[:, ::-1], -Y2[:, ::-1]])"),
        ("np.sqrt(len(X))", "np.sqrt(len(X) - 1)"),
        ("y, rest = Z[1][:, 0]", "y, rest = Z[1].sum(axis=1)"),
    ],
    "cost": [
        (".mean(axis=0).sum()", ".sum().item() / Y.shape[1]"),
        (WEIGHTS, "1 / (1 + np.linalg.norm(Y, 2, axis=0) ** 2)"),
        (WEIGHTS, "1 / (1 + (Y**2).sum(axis=0, keepdims=True))"),
    ],
    "turn": [
        (TURN, f"{TURN} * [-1, 1]"),
        (TURN, "pair @ np.linalg.svd(np.abs(form).sum() * np.eye(2) - form).U"),
        (
            TURN,
            "rotated(pair, np.degrees(np.angle("
            "form[1, 1] - form[0, 0] - 2j * form[0, 1])) / 2)",
        ),
    ],
    "sweep": [
        (TURN, f"{TURN} * [-1, 1]"),
        ("Y = Y.copy()", "pass"),
        ("for view in Y:", "for view in Y[::-1]:"),
        (PLANES, f"{PLANES}[::-1]"),
        ("w[:, columns])", "weights(Y)[:, columns])"),
        (".mean(axis=0).sum()", ".mean(axis=0).sum() * -1"),  # only `cost` is wrong
    ],
    "match": [
        (MATCH, "return order.tolist(), float(np.trace(correlations[:, order]))"),
        (MATCH, "return dict(enumerate(order)), correlations[rows, order].sum()"),
        (ASSIGN, "linear_sum_assignment(1 - correlations)"),
    ],
    "couple": [
        (ORDERS, "return placed"),
        (ORDERS, "return tuple(order[::-1].tolist() for order in orders)"),
        ("{0: np.arange(d)}", "{n - 1: np.arange(d)}"),
    ],
    "trials": [
        (DRAW, "(a * rng.permutation(b)).sum()"),
        (DRAW, "products[np.argsort(rng.random(len(a))), trials].sum()"),
        (COUNT, "np.array(draws) > observed - 1e-9"),
        ("rng.permutation", "rng.spawn(1)[0].permutation"),
    ],
    "holm": [
        ("adjusted.clip(max=1)", "[min(p, 1) for p in adjusted]"),
        ("np.argsort(pvalues)", "np.argsort(-pvalues)[::-1]"),
        ("adjusted = np.empty(m)", "adjusted = pvalues"),
    ],
    "patches": [
        (".astype(float)", ".astype(np.float32)"),
        (PATCHES, "return [left, right, frame.tolist()]"),
        ("rng.integers(n_frames, size=T)", "np.sort(rng.choice(n_frames, T))"),
    ],
    "coactivation": [
        ("Y.std(axis=0)", "Y.std(axis=0, ddof=1)"),
        (CORRELATE, "return [np.corrcoef(p)[0, 1] for p in zip(first.T, second.T)]"),
        (CORRELATE, "return np.diag(first.T @ second) / len(Y1)"),
    ],
    "control": [
        ("return order", "return order.tolist()"),
        ("return order", "return np.argsort(order).astype(np.uint16)"),
        (SHUFFLE, "rng.choice(order[frame == number], sum(frame == number), False)"),
    ],
    "error": [
        (ERROR, "float(np.std(values) * (len(values) - 1) ** 0.5)"),
        ("block != number", "np.flatnonzero(block != number)"),
        ("block != number", "[b != number for b in block]"),
    ],
}
