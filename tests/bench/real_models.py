"""Trained models through the whole road: quantise, save, load, generate; and each precision's perplexity.

It downloads the models, and fails unless W4A16 is within 1% of plain PyTorch on the same dequantised weights,
a reload gives the same bits, and loading takes at most 1.2 times the checkpoint's size in memory.
All that is not quantised runs in fp32, which a CPU does fastest. The default text is Python's own manual.
"""

import argparse
import multiprocessing
import re
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

import torch
import transformers

import mxfp4_tuned
from mxfp4_tuned.torch import Experts, Linear
from mxfp4_tuned.transformers import from_pretrained, quantize_model

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "ibm-granite/granite-3.1-1b-a400m-instruct")
PRECISIONS = {"W4A16": "bf16", "W4A8": "mxfp8", "W4A4": "mxfp4"}
TOPICS, WINDOW = ("objects", "execmodel", "exceptions", "floating", "naming", "import", "function"), 512
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]


def require(condition: bool, message: str) -> None:
    if not condition:
        raise SystemExit(f"failed: {message}")


def perplexity(model: torch.nn.Module, windows: torch.Tensor) -> float:
    losses = [model(window, labels=window).loss for window in windows.to(model.device).split(1)]
    return float(torch.stack(losses).mean().exp())


def kibibytes(field: str) -> int:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def bytes_to_load(folder: str) -> int:
    """For a fresh process: how far loading, and then reading every weight, raises its resident memory."""
    config = transformers.AutoConfig.from_pretrained(folder)
    getattr(transformers, config.architectures[0])  # imports the model's code, which is not to be counted
    before = kibibytes("VmRSS")
    for weight in from_pretrained(folder).parameters():  # which are only mapped until they are read
        weight.detach().max()
    return (kibibytes("VmHWM") - before) * 1024


def take_dequantized(plain: torch.nn.Module, quantized: torch.nn.Module) -> None:
    for name, layer in quantized.named_modules():
        if isinstance(layer, Linear):
            plain.get_submodule(name).weight.copy_(layer.dequantize())
        elif isinstance(layer, Experts):
            dense = plain.get_submodule(name)
            for expert in range(layer.num_experts):
                *halves, down = map(mxfp4_tuned.dequantize, mxfp4_tuned.unpack_expert(layer.weights, expert))
                dense.gate_up_proj[expert], dense.down_proj[expert] = torch.cat(halves), down


def try_model(name: str, folder: str, text: str, options: argparse.Namespace) -> None:
    def original() -> torch.nn.Module:
        return transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).to(
            options.device
        )

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokens = tokenizer(text, return_tensors="pt").input_ids[0]
    require(len(tokens) >= options.windows * WINDOW, f"the text has only {len(tokens)} tokens")
    windows = tokens[: options.windows * WINDOW].view(-1, WINDOW)
    prompt = tokenizer.apply_chat_template(QUESTION, add_generation_prompt=True, return_tensors="pt").to(
        options.device
    )

    quantized = quantize_model(original())
    quantized.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    model = from_pretrained(folder, device=options.device)
    require(torch.equal(model(**prompt).logits, quantized(**prompt).logits), "a reload changes the logits")
    answer = model.generate(**prompt, max_new_tokens=12, do_sample=False)[0, prompt.input_ids.shape[1] :]
    print(f"{name}\n  answers {tokenizer.decode(answer)!r}", flush=True)
    require("Paris" in tokenizer.decode(answer), "the answer is wrong")

    size = sum(file.stat().st_size for file in Path(folder).glob("*.safetensors"))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        peak = pool.apply(bytes_to_load, [folder])
    print(
        f"  loads {size / 1e6:.0f} MB in {peak / 1e6:.0f} MB of memory: {peak / size:.2f} times", flush=True
    )

    plain = original().float()
    results = {"unquantised": perplexity(plain, windows)}
    take_dequantized(plain, model)
    results["dequantised, in PyTorch"] = perplexity(plain, windows)
    for label, precision in PRECISIONS.items():
        model = from_pretrained(folder, device=options.device, quantize_a=precision, dtype=torch.float32)
        results[label] = perplexity(model, windows)
    print("  perplexity:", "; ".join(f"{label} {value:.2f}" for label, value in results.items()), flush=True)
    require(abs(results["W4A16"] / results["dequantised, in PyTorch"] - 1) < 0.01, "W4A16 is not within 1%")
    require(peak <= 1.2 * size, "loading takes too much memory")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--text", type=Path, help="a file in UTF-8")
    parser.add_argument("--windows", type=int, default=4, help=f"of {WINDOW} tokens each")
    options = parser.parse_args()
    text = options.text.read_text(encoding="utf-8-sig") if options.text else "".join(map(topics.get, TOPICS))
    for name in options.models:
        with tempfile.TemporaryDirectory() as folder:
            try_model(name, folder, text, options)


if __name__ == "__main__":
    main()
