"""Expert layers with known results, and their checkpoints."""

import json

import numpy as np

from reference import BF16, dequantize

GATES = {
    "silu": lambda g, u: g * sigmoid(g) * u,
    "clamped": lambda g, u: np.minimum(g, 10) * sigmoid(np.minimum(g, 10)) * np.clip(u, -10, 10),
    "gpt-oss": lambda g, u: np.minimum(g, 7) * sigmoid(1.702 * np.minimum(g, 7)) * (np.clip(u, -7, 7) + 1),
    "situ": lambda g, u: 4 * np.tanh(g / 4) * sigmoid(g) * 25 * np.tanh(u / 25),
}


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def plain_layer(intermediate=128, experts=8, hidden=256):
    """On inputs of 1, expert e gives 2^(e mod 3) * I/128 in every column, exactly and in every precision."""
    gate_up_scales = np.full((experts, 2 * intermediate, hidden // 32), 124, np.uint8)
    gate_up_scales[:, intermediate:] = 119
    down_scales = np.empty((experts, hidden, intermediate // 32), np.uint8)
    down_scales[:] = 115 + np.arange(experts)[:, None, None] % 3
    gate_up = np.full((experts, 2 * intermediate, hidden // 2), 0x22, np.uint8)
    return [
        gate_up,
        gate_up_scales,
        np.full((experts, hidden, intermediate // 2), 0x22, np.uint8),
        down_scales,
    ]


def random_layer(experts=5, hidden=96, intermediate=160, seed=0):
    """Codes, scales and biases, with the gate's rows first. g and u often pass the gates' limits."""
    random, parts = np.random.default_rng(seed), []
    for n, k in ((2 * intermediate, hidden), (hidden, intermediate)):
        parts.append(random.integers(0, 256, (experts, n, k // 2), np.uint8))
        parts.append(random.integers(123, 127, (experts, n, k // 32), np.uint8))
    return parts + [random.normal(size=(experts, n)).astype(np.float32) for n in (2 * intermediate, hidden)]


def random_routing(tokens, hidden=96, experts=5, top_k=3, seed=1):
    random = np.random.default_rng(seed)
    ids = np.argsort(random.random((tokens, experts)))[:, :top_k].copy()
    return random.normal(size=(tokens, hidden)).astype(BF16), ids, random.random(ids.shape, np.float32)


def alternate(halves):
    """[E, 2I, ...] with a row of the gate and a row of up in turn."""
    return np.stack(np.split(halves, 2, axis=1), axis=2).reshape(halves.shape)


def layer_output(layer, x, ids, weights, gate="silu"):
    gate_up, down = dequantize(*layer[:2]), dequantize(*layer[2:4])
    y = np.zeros(x.shape)
    for (token, slot), expert in np.ndenumerate(ids):
        if 0 <= expert < len(down):
            projected = gate_up[expert] @ x[token].astype(np.float64) + layer[4][expert]
            h = GATES[gate](*np.split(projected, 2))
            y[token] += weights[token, slot] * (down[expert] @ h + layer[5][expert])
    return y


def error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual.astype(np.float64) - expected) / np.linalg.norm(expected)


def checkpoint_tensors(layer, parts, codes="weight", scales="weight_scale"):
    """Each expert as linear layers of its own; or, without `parts`, all of them stacked as in gpt-oss."""
    gate_up, down = [*layer[:2], *layer[4:5]], [*layer[2:4], *layer[5:]]
    if len(parts) == 3:
        projections = [*zip(*(np.split(tensor, 2, axis=1) for tensor in gate_up), strict=True), down]
    else:
        projections = [[alternate(tensor) for tensor in gate_up], down]
    if not parts:
        for projection in projections:
            projection[0] = projection[0].reshape(*projection[1].shape, 16)
        return {
            f"mlp.experts.{name}_proj_{suffix}": tensor
            for name, projection in zip(("gate_up", "down"), projections, strict=True)
            for suffix, tensor in zip(("blocks", "scales", "bias"), projection, strict=False)
        }
    return {
        f"mlp.experts.{expert}.{part}.{suffix}": matrix.copy()
        for part, projection in zip(parts, projections, strict=True)
        for suffix, tensor in zip((codes, scales, "bias"), projection, strict=False)
        for expert, matrix in enumerate(tensor)
    }


def save_checkpoint(folder, tensors, **config):
    from safetensors.numpy import save_file

    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"hidden_act": "silu"} | config))
    return folder
