"""A served model gives the log-probabilities that it has in transformers."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
import torch

from mxfp4_tuned.transformers import from_pretrained, quantize_model
from reference import DATA
from tiny_models import ALL_EXPERTS, TOKENS, logits, save_gpt_oss, tiny_model

START_SECONDS = 900
TP, EP = ["--tensor-parallel-size", "2"], ["--tensor-parallel-size", "2", "--enable-expert-parallel"]
EAGER = ["--enforce-eager"]
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextlib.contextmanager
def serve(model, log, *options):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "vllm.entrypoints.openai.api_server", "--model", model, *options]
    command += ["--quantization", "mxfp4_tuned", "--host", "127.0.0.1", "--port", str(port)]
    command += [
        "--skip-tokenizer-init",
        "--max-model-len",
        "32",
        "--max-num-seqs",
        "4",
        "--max-logprobs",
        "64",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + START_SECONDS
        while "startup complete" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{log.read_text()}")
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1/completions"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def served_logprobs(url, vocabulary):
    """Of every token after each of the prompt's; the last row comes from a step that decodes."""
    request = {"prompt": TOKENS[0].tolist(), "max_tokens": 2, "temperature": 0, "ignore_eos": True}
    request |= {
        "prompt_logprobs": vocabulary,
        "logprobs": vocabulary,
        "return_tokens_as_token_ids": True,
        "return_token_ids": True,
    }
    headers = {"Content-Type": "application/json"}
    with LOOPBACK.open(urllib.request.Request(url, json.dumps(request).encode(), headers)) as response:
        (choice,) = json.load(response)["choices"]
    rows = [
        [row[str(token)]["logprob"] for token in range(vocabulary)] for row in choice["prompt_logprobs"][1:]
    ]
    rows += [
        [row[f"token_id:{token}"] for token in range(vocabulary)]
        for row in choice["logprobs"]["top_logprobs"]
    ]
    return torch.tensor(rows), torch.cat([TOKENS, torch.tensor([choice["token_ids"][:1]])], dim=1)


def quantized(architecture, **settings):
    return lambda folder: quantize_model(tiny_model(architecture, **ALL_EXPERTS, **settings)).save_pretrained(
        folder
    )


CASES = {
    "granite, compiled": (quantized("granite"), []),
    "gpt-oss, uneven ranks": (lambda folder: save_gpt_oss(folder, **ALL_EXPERTS), TP + EAGER),
    "Quark's gpt-oss, expert parallel": (quantized("gpt-oss"), EP + EAGER),
    "llama with biases, tensor parallel": (quantized("llama"), TP + EAGER),
    "mixtral": (quantized("mixtral"), EAGER),
    "quark-rotated": (DATA / "checkpoints/quark-rotated", TP + EAGER),
    "compressed-tensors-rotated": (DATA / "checkpoints/compressed-tensors-rotated", EAGER),
}


@pytest.mark.parametrize(("model", "options"), CASES.values(), ids=CASES)
def test_the_server_agrees_with_transformers(model, options, tmp_path):
    if callable(model):
        model(tmp_path)
        model = tmp_path
    # Rounding activations to 4 bits would magnify the engines' differences in attention.
    precision = ["--additional-config", json.dumps({"mxfp4_tuned": {"quantize_a": "bf16"}})]
    ours = from_pretrained(model, quantize_a="bf16")
    with serve(model, tmp_path / "server.log", *options, *precision) as url:
        served, tokens = served_logprobs(url, ours.config.vocab_size)
    assert "mxfp4-tuned serves" in (tmp_path / "server.log").read_text()
    expected = logits(ours, tokens)[0].float()
    served, expected = (rows - rows.mean(-1, keepdim=True) for rows in (served, expected))
    assert (served - expected).norm() / expected.norm() < 0.025
