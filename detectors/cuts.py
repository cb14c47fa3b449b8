"""The minimum cut of a graph."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from .arrays import Flags, Floats, Ints

_WHOLE_FLOW = 2**29  # capacities are 32-bit integers


def cheapest_choice(gains: Floats, pairs: Ints, prices: Floats, beyond: int) -> Flags:
    """The nodes whose gains, less the prices of the (n, 2) pairs that they part, are highest. `beyond` is not one."""
    source = len(gains)
    nodes = np.arange(source)
    starts = np.concatenate([*pairs.T, np.where(gains > 0, source, nodes)])
    ends = np.concatenate([*pairs.T[::-1], np.where(gains > 0, nodes, beyond)])
    amounts = np.concatenate([prices, prices, np.abs(gains)])
    capacities = np.ceil(_WHOLE_FLOW * amounts / amounts.sum()).astype(np.int32)
    graph = coo_array((capacities, (starts, ends)), (source + 1, source + 1)).tocsr()
    spare = graph - maximum_flow(graph, source, beyond).flow
    return np.isin(nodes, breadth_first_order(spare > 0, source, return_predecessors=False))
