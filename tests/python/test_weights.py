import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import dequantize, random_mxfp4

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


def test_wrong_weights_are_refused():
    with pytest.raises(TypeError, match="codes has dtype int8"):
        mx.pack_weights(CODES.view(np.int8), SCALES)
    with pytest.raises(ValueError, match=r"codes has shape \(40, 24\)"):
        mx.pack_weights(CODES[:, :24], SCALES)
    with pytest.raises(ValueError, match=r"scales has shape \(39, 90\); expected \(40, 90\)"):
        mx.pack_weights(CODES, SCALES[1:])
    with pytest.raises(ValueError, match="blocks has shape"):
        mx.pack_gguf(CODES)
    with pytest.raises(ValueError, match="layout 'packed'"):
        mx.unpack_weights(mx.Operand(CODES, SCALES))
