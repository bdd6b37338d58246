"""A decoding step of gpt-oss-20b's architecture under a graph: our experts beside transformers' bf16 ones.

The weights are seeded. All but the experts is the same transformers model in bf16, as in the released
checkpoint. Each layer has its own router and its own copy of one set of experts. Every step takes fresh
random tokens, and a time is the median step. On cpu there is no graph, so that only tests the script.
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable

import torch
import transformers
from torch import Tensor

import mxfp4_tuned
from mxfp4_tuned.torch import Experts

FULL = {"num_hidden_layers": 24, "num_local_experts": 32}
SMALL = {
    "num_hidden_layers": 2,
    "num_local_experts": 8,
    "hidden_size": 64,
    "intermediate_size": 64,
    "vocab_size": 99,
}
CACHE, WARM_STEPS, STEPS = 128, 3, 40  # the cache is the sliding window's size, and outlasts the steps
TOLERANCES = {"bf16": 0.02, "mxfp8": 0.1, "mxfp4": 0.4}
BACK_ENDS = ("grouped_mm", "batched_mm")


def make_model(settings: dict[str, int]) -> tuple[torch.nn.Module, Experts]:
    """Its experts' weights are exactly those of the Experts that come with it."""
    config = transformers.GptOssConfig(**settings)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    # Tokens then differ enough to spread over the experts, as a trained model's do.
    model.get_input_embeddings().weight.normal_(std=8)
    first = model.model.layers[0].mlp.experts
    biases = [bias.normal_(std=0.02) for bias in (first.gate_up_proj_bias, first.down_proj_bias)]
    weights = [first.gate_up_proj.mT, first.down_proj.mT]
    for matrix in (matrix for stack in weights for matrix in stack):
        matrix.copy_(mxfp4_tuned.dequantize(mxfp4_tuned.quantize(matrix.contiguous())))
    for layer in model.model.layers[1:]:
        layer.mlp.experts.load_state_dict(first.state_dict())
    return model, Experts.from_dense(*weights, *biases, interleaved=True, gate="gpt-oss")


def capture(step: Callable[[], None], on_gpu: bool) -> Callable[[], None]:
    for _ in range(WARM_STEPS):
        step()
    if not on_gpu:
        return step
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def step_milliseconds(model: torch.nn.Module, batch: int) -> float:
    torch.manual_seed(batch)
    all_tokens = torch.randint(model.config.vocab_size, (STEPS, batch, 1))
    tokens, position, places = all_tokens[0].clone(), torch.zeros(1, 1, dtype=torch.long), torch.arange(CACHE)
    cache, logits = transformers.StaticCache(model.config, CACHE), [torch.empty(0)]

    def step() -> None:
        mask = (places > position).to(torch.bfloat16).mul(-1e30).expand(batch, 1, 1, CACHE)
        masks = dict.fromkeys(("full_attention", "sliding_attention"), mask)
        logits[0] = model(tokens, masks, position, cache, use_cache=True).logits
        position.add_(1)

    replay, times = capture(step, tokens.is_cuda), []
    wait = torch.cuda.synchronize if tokens.is_cuda else lambda: None
    for fresh in all_tokens:
        tokens.copy_(fresh)
        wait()
        start = time.perf_counter()
        replay()
        wait()
        times.append((time.perf_counter() - start) * 1e3)
    if not logits[0].isfinite().all():
        raise SystemExit("the logits are not finite")
    return statistics.median(times)


def experts_chosen(model: torch.nn.Module, batch: int) -> float:
    """In the mean layer of one step."""
    chosen: list[Tensor] = []
    routers = [layer.mlp.router for layer in model.model.layers]
    hooks = [
        router.register_forward_hook(lambda _, __, output: chosen.append(output[2])) for router in routers
    ]
    model(torch.randint(model.config.vocab_size, (batch, 1)))
    for hook in hooks:
        hook.remove()
    return statistics.mean(len(ids.unique()) for ids in chosen)


def check(ours: Experts, theirs: torch.nn.Module, batch: int) -> None:
    x = torch.randn(batch, ours.hidden_size).bfloat16()
    weights, ids = torch.rand(batch, ours.num_experts).bfloat16().topk(4)
    actual, expected = (layer(x, ids, weights).float() for layer in (ours, theirs))
    if not (error := (actual - expected).norm() / expected.norm()) < TOLERANCES[ours.quantize_a]:
        raise SystemExit(f"{ours} is off by {error:.3f}")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 16])
    parser.add_argument("--precisions", nargs="+", choices=TOLERANCES, default=["bf16", "mxfp8"])
    parser.add_argument("--overlap-previous", action="store_true")
    options = parser.parse_args()
    on_gpu = options.device != "cpu"
    print(f"{torch.cuda.get_device_name() if on_gpu else 'cpu'}, PyTorch {torch.__version__}, ", end="")
    print(f"transformers {transformers.__version__}", flush=True)
    torch.manual_seed(0)
    torch.set_default_device(options.device)
    model, packed = make_model(FULL if on_gpu else SMALL)
    blocks = [layer.mlp for layer in model.model.layers]
    theirs, ours = [block.experts for block in blocks], [copy.deepcopy(packed) for _ in blocks]

    for batch in options.batches:
        print(f"\nBatch {batch}: a layer uses {experts_chosen(model, batch):.1f} experts", flush=True)
        times = []
        for back_end in BACK_ENDS:
            model.set_experts_implementation(back_end)
            times.append(step_milliseconds(model, batch))
            print(f"  transformers, bf16 {back_end}: {times[-1]:.3f} ms", flush=True)
        for precision in options.precisions:
            for block, experts in zip(blocks, ours, strict=True):
                block.experts = experts
                experts.quantize_a, experts.overlap_previous = precision, options.overlap_previous
            check(ours[-1], theirs[-1], batch)
            milliseconds = step_milliseconds(model, batch)
            gain = min(times) / milliseconds
            print(f"  ours, {precision} activations: {milliseconds:.3f} ms, {gain:.2f}x as fast", flush=True)
        for block, experts in zip(blocks, theirs, strict=True):
            block.experts = experts


if __name__ == "__main__":
    main()
