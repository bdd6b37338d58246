"""The shapes that a model's layers have on one rank of an engine: what the tuner is asked for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .._operand import BLOCK, Precision, ceil_div
from ._experts import ExpertLayer, rank_blocks
from ._settings import Settings

_OPERATIONS = {"bf16": "w4a16", "mxfp8": "w4a8", "mxfp4": "w4a4"}
# How vLLM and SGLang run a layer, by the last part of its name. Any other layer is whole on each rank.
_FUSED = (
    ("q_proj", "k_proj", "v_proj"),
    ("gate_proj", "up_proj"),
    ("w1", "w3"),
    ("q_a_proj", "kv_a_proj_with_mqa"),
)
_SPLIT_N = (
    "q_proj",
    "qkv_proj",
    "q_b_proj",
    "kv_b_proj",
    "gate_proj",
    "up_proj",
    "gate_up_proj",
    "w1",
    "w3",
    "fc1",
)
_SPLIT_K = ("o_proj", "out_proj", "down_proj", "w2", "fc2")
_SPLIT_BY_KV_HEAD = ("k_proj", "v_proj")
_TOP_K_KEYS = (
    "num_experts_per_tok",
    "num_experts_per_token",
    "experts_per_token",
    "top_k_experts",
    "moe_topk",
)


class Problem(NamedTuple):
    """A tuner's shape without its M. For experts, n is the intermediate size and k the hidden size."""

    operation: str
    n: int
    k: int
    experts: int = 0
    top_k: int = 0


def _rank_size(name: str, n: int, k: int, tp: int, text: Settings) -> tuple[int, int]:
    part = name.rpartition(".")[2]
    n_parts = tp if part in _SPLIT_N else 1
    if part in _SPLIT_BY_KV_HEAD:  # with more ranks than heads, a head is on several
        n_parts = min(tp, text["num_key_value_heads"] or tp)
    k_parts = tp if part in _SPLIT_K else 1
    if n % n_parts or k % (k_parts * BLOCK):
        raise ValueError(f"{name} is {n} x {k}, which {tp} ranks cannot share in whole blocks of 32")
    return n // n_parts, k // k_parts


def dense_problems(
    layers: Mapping[str, tuple[Precision, int, int]], tp: int, text: Settings
) -> Iterator[Problem]:
    """Fused as the engines fuse them; and on one rank also one by one, as transformers runs them."""
    rows: dict[tuple[str, tuple[str, ...], str, int], int] = defaultdict(int)
    for name, (precision, n, k) in layers.items():
        if tp == 1:
            yield Problem(_OPERATIONS[precision], n, k)
        parent, _, part = name.rpartition(".")
        group = next((group for group in _FUSED if part in group), (part,))
        rank_n, rank_k = _rank_size(name, n, k, tp, text)
        rows[parent, group, _OPERATIONS[precision], rank_k] += rank_n
    for (_, _, operation, k), n in rows.items():
        yield Problem(operation, n, k)


def expert_problems(
    layer: ExpertLayer, precision: Precision, tp: int, expert_parallel: bool, text: Settings
) -> Iterator[Problem]:
    key = next((key for key in _TOP_K_KEYS if text[key] is not None), _TOP_K_KEYS[0])
    if not isinstance(text[key], int) or text[key] < 1:
        raise text.refuse(key, "expected the number of experts that a token takes")
    operation = f"moe_{_OPERATIONS[precision]}"
    if expert_parallel:
        if tp > layer.count:
            raise ValueError(f"{layer.name} has {layer.count} experts, too few for {tp} ranks")
        for count in (layer.count // tp, ceil_div(layer.count, tp)):
            yield Problem(operation, layer.intermediate, layer.hidden, count, text[key])
        return
    for rank in range(tp):
        width = len(rank_blocks(layer.intermediate, rank, tp)) * BLOCK
        yield Problem(operation, width, layer.hidden, layer.count, text[key])
