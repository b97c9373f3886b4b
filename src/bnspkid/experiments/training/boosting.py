"""Grow boosted trees with LightGBM, and turn them into arrays that numpy can run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import import_extra
from bnspkid.core.runtime import runtime
from bnspkid.text.context.forest import Forest

_SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "num_leaves": 32,
    "extra_trees": True,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 2.0,
    "lambda_l2": 20.0,
    "feature_fraction": 0.35,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def boost(rows: NDArray, targets: NDArray, weights: NDArray, *, trees: int, seed: int) -> Any:
    """Return a LightGBM booster of the log odds of the targets."""
    lightgbm = import_extra("lightgbm", extra="train")
    threads = max(runtime().threads // 2, 1)  # they spin, and crawl if every core is taken
    settings = _SETTINGS | {"seed": seed, "num_threads": threads}
    return lightgbm.train(settings, lightgbm.Dataset(rows, targets, weight=weights), trees)


def as_forest(booster: Any) -> Forest:
    nodes = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    roots = np.arange(len(nodes), dtype=np.int32)
    table = []
    for node in nodes:  # which grows as children are met
        if "leaf_value" in node:
            table.append((-1, node["leaf_value"], 0))
        else:
            table.append((node["split_feature"], _float32_below(node["threshold"]), len(nodes)))
            nodes += [node["left_child"], node["right_child"]]
    feature, value, left = np.array(table).T
    return Forest(roots, feature.astype(np.int16), value.astype(np.float32), left.astype(np.int32))


def _float32_below(threshold: float) -> float:
    """Round down, so that a float32 feature falls on the same side as before."""
    rounded = np.float32(threshold)
    return float(np.nextafter(rounded, -np.inf) if float(rounded) > threshold else rounded)
