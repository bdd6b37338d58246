"""pack_experts() and moe(), on NumPy arrays and PyTorch tensors."""

import numpy as np
import pytest

import mxfp4_tuned as mx
from layers import GATES, alternate, error, layer_output, plain_layer, random_layer, random_routing
from reference import BF16

LAYER, ROUTING = random_layer(), random_routing(19)
PRECISIONS = [None, "mxfp8", "mxfp4"]


def pack(place, layer, **options):
    return mx.pack_experts(*map(place.put, layer), **options)


def run_plain(place, experts, ids, weights, **options):
    x = np.ones((len(ids), 256), BF16)
    arguments = (np.array(ids, np.int32), np.array(weights, np.float32))
    y = place.get(mx.moe(place.put(x), experts, *map(place.put, arguments), **options)).astype(np.float64)
    assert (y == y[:, :1]).all()
    return y[:, 0].tolist()


@pytest.mark.parametrize("gate", GATES)
def test_each_gate_with_biases(place, gate):
    x, ids, weights = map(place.put, ROUTING)
    y = place.get(mx.moe(x, pack(place, LAYER), ids, weights, gate))
    assert error(y, layer_output(LAYER, *ROUTING, gate)) < 0.005


def test_each_precision_is_coarser_than_the_last(place):
    x, ids, weights = map(place.put, ROUTING)
    experts, exact = pack(place, LAYER), layer_output(LAYER, *ROUTING)
    errors = [error(place.get(mx.moe(x, experts, ids, weights, quantize_a=q)), exact) for q in PRECISIONS]
    assert errors[0] < 0.005 < errors[1] < 0.07 < errors[2] < 0.3
    assert all(mx.explain_moe(x, experts, ids, quantize_a=q).launches > 0 for q in PRECISIONS)


@pytest.mark.parametrize("quantize_a", PRECISIONS)
def test_ids_that_name_no_expert_here_add_nothing(place, quantize_a):
    experts, nan = pack(place, plain_layer()), np.nan
    ids, weights = [(1, -1), (-1, 8), (2, 0), (1, 1)], [(0.5, nan), (nan, nan), (0.5, 0.5), (0.25, 0.5)]
    assert run_plain(place, experts, ids, weights, quantize_a=quantize_a) == [1, 0, 2.5, 1.5]
    local = pack(place, [part[4:] for part in plain_layer()])
    options = {"quantize_a": quantize_a, "expert_map": place.put(np.int32([-1] * 4 + [0, 1, 2, 3]))}
    assert run_plain(place, local, [(1, 5)], [(0.5, 0.5)], **options) == [2]


def test_a_gates_constants(place):
    experts = pack(place, plain_layer())
    for gate, expected in ((mx.Gate("clamped", 24), 0.75), (mx.Gate("gpt-oss", 16, alpha=2), 1)):
        assert run_plain(place, experts, [(0, 3)], [(0.5, 0.5)], gate=gate) == [expected]


def test_every_order_of_rows_gives_the_same_bits(place):
    x, ids, weights = map(place.put, ROUTING)
    packed = pack(place, LAYER)
    expected = place.get(mx.moe(x, packed, ids, weights, batch_invariant=True))
    alternating = [alternate(part) if index in (0, 1, 4) else part for index, part in enumerate(LAYER)]
    alternating[0] = alternating[0].reshape(5, 320, 3, 16)

    def as_aiter(codes, scales):  # it shuffles all experts' rows as one matrix, and pads the scales' rows
        weights = mx.pack_weights(codes.reshape(-1, codes.shape[2]), scales.reshape(-1, scales.shape[2]))
        padded = np.pad(weights.scales, ((0, -len(weights.scales) % 256), (0, 0)), constant_values=255)
        return place.put(weights.values.reshape(codes.shape)), place.put(padded)

    halves = mx.PackedExperts(*as_aiter(*LAYER[:2]), *as_aiter(*LAYER[2:4]), "halves", *packed[5:])
    for experts in (pack(place, alternating, interleaved=True), halves):
        assert np.array_equal(place.get(mx.moe(x, experts, ids, weights, batch_invariant=True)), expected)
        gate, up, down = mx.unpack_expert(experts, 3)
        for part in (0, 1):
            assert np.array_equal(
                np.concatenate([place.get(gate[part]), place.get(up[part])]), LAYER[part][3]
            )
            assert np.array_equal(place.get(down[part]), LAYER[2 + part][3])


def test_outputs_views_and_workspaces(place):
    x, ids, weights = map(place.put, ROUTING)
    experts = pack(place, LAYER)
    expected = place.get(mx.moe(x, experts, ids, weights))
    wide = place.put(np.concatenate([ROUTING[0]] * 2, axis=1))
    workspace = place.put(np.full(mx.explain_moe(x, experts, ids).workspace_bytes, 255, np.uint8))
    mx.moe(wide[:, :96], experts, ids, weights, out=wide[:, 96:], workspace=workspace)
    assert np.array_equal(place.get(wide), np.concatenate([ROUTING[0], expected], axis=1))
    assert np.array_equal(place.get(mx.moe(x[None], experts, ids[None], weights[None]))[0], expected)
    assert mx.moe(x[:0], experts, ids[:0], weights[:0]).shape == (0, 96)
    assert mx.moe(x, experts, ids, weights, out=x) is x
    assert np.array_equal(place.get(x), expected)


X, IDS, WEIGHTS = ROUTING
BOTH = np.zeros((20, 96), BF16)
REFUSED_CALLS = [
    ({"x": X.astype(np.float32)}, TypeError, "x has dtype float32"),
    ({"x": X[:, :64]}, ValueError, "x has shape"),
    ({"expert_ids": IDS.astype(np.int16)}, TypeError, "expert_ids has dtype"),
    ({"expert_ids": None}, TypeError, "expert_ids is a NoneType"),
    ({"expert_ids": IDS[:5]}, ValueError, "expert_ids has shape"),
    ({"expert_weights": WEIGHTS[:, :2].copy()}, ValueError, "expert_weights has shape"),
    ({"expert_weights": np.asfortranarray(WEIGHTS)}, ValueError, "contiguous"),
    ({"expert_map": np.arange(5)}, TypeError, "expert_map has dtype int64"),
    ({"expert_map": np.int32([])}, ValueError, "expert_map has shape"),
    ({"gate": "gelu"}, ValueError, "gate is 'gelu'"),
    ({"gate": mx.Gate("silu", 7)}, ValueError, "has no limit"),
    ({"gate": mx.Gate("clamped", 0)}, ValueError, "limit is 0"),
    ({"quantize_a": "fp8"}, ValueError, "quantize_a"),
    ({"experts": LAYER}, TypeError, "pack_experts"),
    ({"workspace": np.zeros(16, np.uint8)}, ValueError, "workspace has 16 bytes"),
    ({"x": BOTH[1:], "out": BOTH[:-1]}, mx.Error, "overlap"),
]


@pytest.mark.parametrize(("changes", "kind", "message"), REFUSED_CALLS)
def test_moe_refuses(changes, kind, message):
    arguments = {"x": X, "experts": mx.pack_experts(*LAYER), "expert_ids": IDS, "expert_weights": WEIGHTS}
    with pytest.raises(kind, match=message):
        mx.moe(**arguments | changes)


def test_parts_that_disagree_are_refused():
    experts = mx.pack_experts(*LAYER)
    for index, part in enumerate(LAYER):
        with pytest.raises(ValueError, match="has shape"):
            mx.pack_experts(*LAYER[:index], part[:, 1:], *LAYER[index + 1 :])
    for name in set(experts._fields) - {"row_order"}:
        with pytest.raises(ValueError, match="has shape"):
            mx.moe(X, experts._replace(**{name: getattr(experts, name)[1:]}), IDS, WEIGHTS)
    with pytest.raises(TypeError, match="down_bias has dtype"):
        mx.moe(X, experts._replace(down_bias=experts.down_bias.astype(BF16)), IDS, WEIGHTS)
    with pytest.raises(ValueError, match="row_order"):
        mx.moe(X, experts._replace(row_order="alternating"), IDS, WEIGHTS)
    with pytest.raises(ValueError, match="already packed"):
        mx.pack_experts(*experts[:4])
