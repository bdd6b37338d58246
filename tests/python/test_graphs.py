"""Streams and graphs, on a GPU."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import mxfp4_tuned as mx
from reference import BF16, assert_rounds_to, exact_activations, product, random_mxfp4

torch = pytest.importorskip("torch")
mx_torch = pytest.importorskip("mxfp4_tuned.torch", exc_type=ModuleNotFoundError)

M, N, K = 64, 256, 5120
CODES, SCALES = random_mxfp4(N, K)
A = exact_activations(M, K)
C = product(A, CODES, SCALES)


@pytest.fixture
def layer(gpu):
    return mx_torch.Linear.from_weights(mx.pack_weights(CODES, SCALES), device=gpu.device)


def test_the_first_call_may_be_captured(gpu, layer, tmp_path):
    target = "gfx950" if torch.version.hip else "sm_90"
    mx.use_library(shutil.copy(mx.libraries()[target], tmp_path))  # a copy has no context yet
    x = gpu.put(A)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        empty, c = layer(x[:0]), layer(x)
    assert empty.shape == (0, N)
    for factor in (1, 2, 4):
        x.copy_(gpu.put(A * BF16(factor)))
        graph.replay()
        assert_rounds_to(gpu.get(c), C * factor)


def test_compiled_graphs_follow_m(gpu, layer):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: layer(x * 2) * 4, mode="reduce-overhead", fullgraph=True, dynamic=True)
    for m in (8, 64) * 4:
        assert_rounds_to(gpu.get(compiled(gpu.put(A[:m]))), C[:m] * 8)


def test_work_goes_to_the_current_stream(gpu, layer):
    x, source = gpu.put(A * BF16(0)), gpu.put(A)
    layer(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)  # on another stream, the product would see the zeros
        x.copy_(source)
        assert_rounds_to(gpu.get(layer(x)), C)


def test_streams_do_not_share_a_workspace(gpu, layer):
    def run(factor):
        with torch.cuda.stream(torch.cuda.Stream()):
            x = gpu.put(A * BF16(factor))
            torch.cuda._sleep(100_000_000)  # lets both streams fill up, so that they overlap
            results = torch.stack([layer(x) for _ in range(300)])
            assert (results == results[0]).all()
            assert_rounds_to(gpu.get(results[0]), C * factor)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [1, 2]))


@pytest.mark.parametrize("written", ["a", "b", "a_scales", "bias"])
@pytest.mark.parametrize("shape", [(32, 4096, 512), (256, 3072, 1536), (8, 1024, 4096), (512, 1024, 4096)])
def test_an_overlapping_call_sees_what_the_previous_one_wrote(gpu, shape, written):
    m, n, k = shape
    torch.manual_seed(0)

    def random(rows, columns):
        return torch.randn(rows, columns, dtype=torch.bfloat16, device=gpu.device) / 8

    a, b, bias = random(m, k), mx.quantize(random(n, k), layout="packed"), random(1, n)
    quantized = mx.quantize(a)
    # Any bytes are valid codes or scales. A long K keeps the writer at work while the reader starts.
    targets = {"a": a, "b": b.values, "a_scales": quantized.scales, "bias": bias}
    target = targets[written].view(torch.bfloat16)
    given_a = quantized if written == "a_scales" else a
    source, weights = random(len(target), 16384), mx.quantize(random(target.shape[1], 16384), layout="packed")

    def chain(overlap):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            target.zero_()
            mx.gemm(source, weights, out=target, overlap_previous=overlap)
            c = mx.gemm(given_a, b, bias[0], overlap_previous=overlap)
            mx.gemm(source, weights, out=target, keep_a=True, overlap_previous=overlap)
        for _ in range(20):
            graph.replay()
            yield c.view(torch.int16).clone()

    expected = next(chain(False))
    target.zero_()
    too_soon = mx.gemm(given_a, b, bias[0])
    assert not torch.equal(too_soon.view(torch.int16), expected)
    assert all(torch.equal(c, expected) for c in chain(True))
