"""DoWhy's falsification: does the graph fit the runs better than itself with its variables shuffled?"""

from collections.abc import Collection

import pandas as pd

from ..arrays import Integers
from ..model.scm import Model
from .dependence import Tester
from .implications import as_observed
from .verdict import Finding
from .with_dowhy import NoDoWhy, dowhy_contained

CHECK = "Shuffled graphs"
MOST_NODES = 30  # the tests grow with the square
_SHUFFLES = 20


def falsification(model: Model, tester: Tester, inputs: Collection[str]) -> Finding:
    """`inputs` were set by design, and may vary together."""
    try:
        return _shuffled(model, tester, set(inputs))
    except NoDoWhy as missing:
        return Finding(CHECK, "untested", str(missing))


def _shuffled(model: Model, tester: Tester, inputs: set[str]) -> Finding:
    """Our test takes the place of DoWhy's kernel test, which is far slower and is misled by exact formulas."""
    dag, names = as_observed(model), list(model.variables)
    if len(dag) > MOST_NODES:
        return Finding(CHECK, "untested", f"It would take too long for a graph of over {MOST_NODES} variables.")
    # DoWhy hands columns to the test. Here each column holds just its own number, by which the tester knows it.
    numbers = pd.DataFrame([range(len(names))], columns=names)

    def p(first: Integers, second: Integers, given: Integers | None = None) -> float | None:
        others = frozenset(() if given is None else (names[k] for k in given[0]))
        one, other = (names[k] for k in sorted((first[0], second[0])))
        found = None if {one, other} <= inputs and not others else tester.test(one, other, others)
        return found.p if found else None

    with dowhy_contained():
        from dowhy.gcm.falsify import FalsifyConst, falsify_graph

        found = falsify_graph(
            dag,
            numbers,
            independence_test=p,
            conditional_independence_test=p,
            n_permutations=_SHUFFLES,
            show_progress_bar=False,
            n_jobs=1,
        )
    if not found.falsifiable:
        return Finding(CHECK, "untested", "The graph is too small or too dense to be told from its own shuffles.")
    fit = found.summary[FalsifyConst.VALIDATE_LMC]
    shuffles = len(fit[FalsifyConst.PERM_VIOLATIONS])
    beaten = round(shuffles * (1 - fit[FalsifyConst.P_VALUE]))
    reason = f"The graph fits the runs better than {beaten} of {shuffles} copies with its variables shuffled"
    if found.falsified:
        return Finding(CHECK, "caution", f"{reason}, which is too few: DoWhy rejects it. Look over its edges.")
    return Finding(CHECK, "passed", f"{reason}.")
