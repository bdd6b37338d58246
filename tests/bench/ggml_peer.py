"""llama.cpp's MXFP4 products, through its ggml library: weights repacked as llama.cpp loads them, and
activations that it rounds to 8 bits."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p

import torch

F32, I32, MXFP4 = 0, 26, 39
METADATA_BYTES = 256 << 10


class InitParams(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


PROTOTYPES = {
    "init": (c_void_p, InitParams),
    "free": (None, c_void_p),
    "new_tensor_3d": (c_void_p, c_void_p, c_int, c_int64, c_int64, c_int64),
    "view_2d": (c_void_p, c_void_p, c_void_p, c_int64, c_int64, c_size_t, c_size_t),
    "mul_mat": (c_void_p,) * 4,
    "mul_mat_id": (c_void_p,) * 5,
    "swiglu": (c_void_p,) * 3,
    "mul": (c_void_p,) * 4,
    "add": (c_void_p,) * 4,
    "new_graph": (c_void_p, c_void_p),
    "build_forward_expand": (None, c_void_p, c_void_p),
    "cpu_has_avx2": (c_int,),
    "backend_cpu_init": (c_void_p,),
    "backend_cpu_reg": (c_void_p,),
    "backend_cpu_buffer_type": (c_void_p,),
    "backend_cpu_set_n_threads": (None, c_void_p, c_int),
    "backend_reg_get_proc_address": (c_void_p, c_void_p, c_char_p),
    "backend_alloc_ctx_tensors_from_buft": (c_void_p,) * 3,
    "backend_buffer_free": (None, c_void_p),
    "backend_tensor_set": (None, c_void_p, c_void_p, c_size_t, c_size_t),
    "backend_tensor_get": (None, c_void_p, c_void_p, c_size_t, c_size_t),
    "backend_graph_compute": (c_int, c_void_p, c_void_p),
    "log_set": (None, c_void_p, c_void_p),
    "version": (c_char_p,),
}


def gguf_blocks(codes, scales):
    """From [..., K/2] and [..., K/32]: each block's scale, then byte j holds elements j and j + 16."""
    elements = torch.stack((codes & 15, codes >> 4), -1).view(*scales.shape, 32)
    return torch.cat((scales[..., None], elements[..., :16] | elements[..., 16:] << 4), -1)


class Ggml:
    def __init__(self, folder, threads):
        library = ctypes.CDLL(str(folder / "libggml-cpu.so"))
        for name, (result, *parameters) in PROTOTYPES.items():
            function = getattr(library, f"ggml_{name}")
            function.restype, function.argtypes = result, parameters
            setattr(self, name, function)
        if not self.cpu_has_avx2():
            raise SystemExit(f"{folder} was built without AVX2, and would be no fair peer")
        self.silence = ctypes.CFUNCTYPE(None)(lambda: None)
        self.log_set(self.silence, None)
        self.backend = self.backend_cpu_init()
        self.backend_cpu_set_n_threads(self.backend, threads)
        lister = self.backend_reg_get_proc_address(
            self.backend_cpu_reg(), b"ggml_backend_dev_get_extra_bufts"
        )
        self.repacked = ctypes.CFUNCTYPE(POINTER(c_void_p), c_void_p)(lister)(None)[0]
        self.held = []

    def allocate(self, context, buffer_type):
        self.held.append((context, self.backend_alloc_ctx_tensors_from_buft(context, buffer_type)))

    def release(self):
        for context, buffer in self.held:
            self.backend_buffer_free(buffer)
            self.free(context)
        self.held.clear()

    def weights(self, blocks):
        context = self.init(InitParams(4096, None, True))
        experts, rows, count, _ = blocks.shape
        tensor = self.new_tensor_3d(context, MXFP4, 32 * count, rows, experts)
        self.allocate(context, self.repacked)
        self.backend_tensor_set(tensor, blocks.data_ptr(), 0, blocks.nbytes)
        return tensor

    def graph(self, inputs, build, shape):
        """Functions that compute build(context, *tensors of the 3-dimensional inputs), and fetch it."""
        context = self.init(InitParams(METADATA_BYTES, None, True))
        tensors = [
            self.new_tensor_3d(context, I32 if x.dtype == torch.int32 else F32, *x.shape[::-1])
            for x in inputs
        ]
        result, graph = build(context, *tensors), self.new_graph(context)
        self.build_forward_expand(graph, result)
        self.allocate(context, self.backend_cpu_buffer_type())
        for tensor, x in zip(tensors, inputs, strict=True):
            self.backend_tensor_set(tensor, x.data_ptr(), 0, x.nbytes)

        def fetch():
            y = torch.empty(shape)
            self.backend_tensor_get(result, y.data_ptr(), 0, y.nbytes)
            return y

        def compute():
            self.backend_graph_compute(self.backend, graph)
            return fetch

        return compute

    def linear(self, a, weights, n):
        return self.graph(
            [a.float()[None]], lambda context, x: self.mul_mat(context, weights, x), (len(a), n)
        )

    def moe(self, x, gate_up, down, ids, routing_weights):
        (tokens, hidden), top_k = x.shape, ids.shape[1]

        def build(context, x, ids, routing_weights):
            h = self.swiglu(context, self.mul_mat_id(context, gate_up, x, ids))
            slots = self.mul(context, self.mul_mat_id(context, down, h, ids), routing_weights)
            y = None
            for j in range(top_k):
                slot = self.view_2d(context, slots, hidden, tokens, 4 * hidden * top_k, 4 * hidden * j)
                y = self.add(context, y, slot) if y else slot
            return y

        return self.graph([x.float()[:, None], ids[None], routing_weights[..., None]], build, x.shape)
