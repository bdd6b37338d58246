import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import assert_rounds_to, dequantize, random_mxfp4

N, K = 40, 2880
CODES, SCALES = random_mxfp4(N, K)


@pytest.mark.parametrize("shape", [(N, K // 2), (N, K // 32, 16)], ids=["quark", "gpt-oss"])
def test_round_trip(place, shape):
    weights = mx.pack_weights(place.put(CODES.reshape(shape)), place.put(SCALES))
    codes, scales = mx.unpack_weights(weights)
    np.testing.assert_array_equal(place.get(codes), CODES)
    np.testing.assert_array_equal(place.get(scales), SCALES)


def test_a_tensor_parallel_slice_packs(place):
    weights = mx.pack_weights(place.put(CODES)[::2, 720:], place.put(SCALES)[::2, 45:])
    codes, scales = mx.unpack_weights(weights)
    np.testing.assert_array_equal(place.get(codes), CODES[::2, 720:])
    np.testing.assert_array_equal(place.get(scales), SCALES[::2, 45:])


def test_a_gguf_file_reads_as_its_own_package_reads_it(tmp_path):
    gguf = pytest.importorskip("gguf")
    blocks = np.random.default_rng(0).integers(0, 256, (N, K // 32, 17), np.uint8)
    blocks[..., 0] = np.arange(N * K // 32).reshape(N, -1) % 253  # every scale whose values fit fp32
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
    writer.add_tensor("weight", blocks.reshape(N, -1), raw_dtype=gguf.GGMLQuantizationType.MXFP4)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    tensor = gguf.GGUFReader(tmp_path / "model.gguf").tensors[0]
    weights = mx.pack_gguf(tensor.data)
    expected = gguf.dequantize(tensor.data, tensor.tensor_type)
    np.testing.assert_array_equal(dequantize(*mx.unpack_weights(weights)), expected)
    np.testing.assert_array_equal(mx.unpack_gguf(weights), tensor.data)


def test_packed_weights_are_not_packed_again(place):
    codes, scales = map(place.put, random_mxfp4(64, 256))
    weights = mx.pack_weights(codes, scales)
    assert (weights.values.shape, weights.scales.shape) == (codes.shape, scales.shape)
    for arguments in (weights[:2], (weights.values[32:], weights.scales[32:]), (codes, weights.scales)):
        with pytest.raises(ValueError, match="already packed"):
            mx.pack_weights(*arguments)
    for _ in range(20):  # freed memory is soon used again, for plain weights
        weights = mx.pack_weights(*mx.unpack_weights(weights))


def test_dequantize_reads_every_layout(place):
    scales = np.random.default_rng(0).integers(3, 250, SCALES.shape, np.uint8)
    scales[7, 7] = 255
    plain, expected = mx.Operand(place.put(CODES), place.put(scales)), dequantize(CODES, scales)
    for operand in (plain, mx.pack_weights(*plain[:2])):
        values = mx.dequantize(operand)
        assert_rounds_to(place.get(values), expected)
    x = values[8:].reshape(2, 16, K)
    again = mx.dequantize(mx.quantize(x, layout="packed_scales"), dtype=place.dtype("float32"))
    assert_rounds_to(place.get(again), expected[8:].reshape(2, 16, K), np.float32)


def test_wrong_weights_are_refused():
    with pytest.raises(TypeError, match="codes has dtype int16"):
        mx.pack_weights(CODES.view(np.int16), SCALES)
    with pytest.raises(ValueError, match=r"codes has shape \(40, 24\)"):
        mx.pack_weights(CODES[:, :24], SCALES)
    with pytest.raises(ValueError, match=r"scales has shape \(39, 90\); expected \(40, 90\)"):
        mx.pack_weights(CODES, SCALES[1:])
    with pytest.raises(ValueError, match="blocks has shape"):
        mx.pack_gguf(CODES)
    with pytest.raises(ValueError, match="layout 'packed'"):
        mx.unpack_weights(mx.Operand(CODES, SCALES))
