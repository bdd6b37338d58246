"""A Llama transformer block with random weights, its MXFP4 twin, and a check of that twin's products."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

import mxfp4_tuned
from mxfp4_tuned.torch import Linear

LAYERS = ("qkv", "o", "gate_up", "down")
E2M1 = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


class Sizes(NamedTuple):
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int


LLAMA_8B = Sizes(hidden=4096, intermediate=14336, heads=32, kv_heads=8)
SMALL = Sizes(hidden=640, intermediate=736, heads=5, kv_heads=1)

Products = dict[str, tuple[Tensor, Tensor]]
"""Each linear layer's input and output."""


class Block:
    """Takes its tokens as one sequence, and has no rotary embedding or cache."""

    def __init__(self, sizes: Sizes, layers: dict[str, torch.nn.Module]) -> None:
        self.sizes, self.layers = sizes, layers

    @classmethod
    def random(cls, sizes: Sizes, device: str) -> "Block":
        hidden, head = sizes.hidden, sizes.hidden // sizes.heads
        shapes = [
            (hidden, hidden + 2 * sizes.kv_heads * head),
            (hidden, hidden),
            (hidden, 2 * sizes.intermediate),
            (sizes.intermediate, hidden),
        ]
        layers = [torch.nn.Linear(k, n, bias=False, device=device, dtype=torch.bfloat16) for k, n in shapes]
        return cls(sizes, dict(zip(LAYERS, layers, strict=True)))

    def quantized(self) -> "Block":
        dense = {name: layer for name, layer in self.layers.items() if isinstance(layer, torch.nn.Linear)}
        return Block(self.sizes, {name: Linear.from_linear(layer) for name, layer in dense.items()})

    def __call__(self, x: Tensor) -> tuple[Tensor, Products]:
        products: Products = {}

        def linear(name: str, value: Tensor) -> Tensor:
            products[name] = value, self.layers[name](value)
            return products[name][1]

        x = x + linear("o", self._attend(linear("qkv", functional.rms_norm(x, x.shape[-1:]))))
        gate, up = linear("gate_up", functional.rms_norm(x, x.shape[-1:])).chunk(2, dim=-1)
        return x + linear("down", functional.silu(gate) * up), products

    def _attend(self, qkv: Tensor) -> Tensor:
        hidden, _, heads, kv_heads = self.sizes
        by_head = qkv.view(1, len(qkv), -1, hidden // heads).transpose(1, 2)
        q, k, v = by_head.split([heads, kv_heads, kv_heads], dim=1)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        return mixed.transpose(1, 2).reshape(len(qkv), hidden)


def dequantize(codes: Tensor, scales: Any) -> Tensor:
    table = torch.tensor(E2M1 + tuple(-value for value in E2M1), dtype=torch.float64, device=codes.device)
    values = table[torch.stack([codes & 15, codes >> 4], dim=-1).long()].view(*scales.shape, 32)
    return (values * torch.exp2(scales.double() - 127)[..., None]).flatten(1)


class Checker:
    """Holds every element of a quantised block's products to the numerical contract, against float64."""

    def __init__(self, block: Block) -> None:
        packed = {name: layer.weights for name, layer in block.layers.items() if isinstance(layer, Linear)}
        self.weights = {name: dequantize(*mxfp4_tuned.unpack_weights(each)) for name, each in packed.items()}

    def check(self, products: Products) -> None:
        for name in LAYERS:
            x, y = products[name]
            a, b = dequantize(*mxfp4_tuned.quantize(x)[:2]), self.weights[name]
            exact = a @ b.T
            bound = 2**-8 * exact.abs() + max(2**-18, a.shape[1] * 2**-27) * (a.abs() @ b.abs().T)
            if not ((y - exact).abs() <= bound).all():
                raise SystemExit(f"{name} is wrong at M = {len(x)}")
