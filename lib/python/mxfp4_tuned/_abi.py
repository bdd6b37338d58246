"""mxfp4.h, as ctypes sees it."""

import ctypes
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_int32, c_int64, c_size_t, c_void_p

TYPES = {"bf16": 1, "fp16": 2, "fp32": 3, "fp4": 4, "fp8": 5, "bf8": 6, "int4": 7, "e8m0": 8}
SCALE_RULES = {"even": 0, "floor": 1, "round-up": 2, "ceil": 3}
PRECISIONS = {"bf16": TYPES["bf16"], "mxfp8": TYPES["fp8"], "mxfp4": TYPES["fp4"]}
GATES = {"silu": 0, "clamped": 1, "gpt-oss": 2, "situ": 3}
ROW_ORDERS = {"halves": 1, "tiles": 2, "alternating": 3}
LAYOUT_PLAIN, LAYOUT_PACKED = 1, 2


class Format(ctypes.Structure):
    _fields_ = (("type", c_int), ("scale_type", c_int), ("group_rows", c_int32), ("group_k", c_int32))


class GemmArgs(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("m", c_int64),
        ("n", c_int64),
        ("k", c_int64),
        ("a", c_void_p),
        ("b", c_void_p),
        ("b_scale", c_void_p),
        ("c", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
        ("stream", c_void_p),
        ("a_stride", c_int64),
        ("c_stride", c_int64),
        ("bias", c_void_p),
        ("bias_type", c_int),
        ("c_type", c_int),
        ("scale_rule", c_int),
        ("keep_a", c_int),
        ("batch_invariant", c_int),
        ("a_format", Format),
        ("b_format", Format),
        ("a_scale", c_void_p),
        ("a_scale_layout", c_int),
        ("b_layout", c_int),
        ("b_stride", c_int64),
        ("a_scale_row_stride", c_int64),
        ("a_scale_group_stride", c_int64),
        ("b_scale_row_stride", c_int64),
        ("b_scale_group_stride", c_int64),
        ("a_scale_bytes", c_size_t),
        ("b_scale_bytes", c_size_t),
        ("overlap_previous", c_int64),
        ("quantize_a", c_int64),
    )


class Explanation(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kernel", c_char_p),
        ("origin", c_int),
        ("launches", c_int),
        ("tuned_m", c_int64),
        ("device", c_char_p),
        ("microseconds", c_double),
    )


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class QuantizeArgs(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("m", c_int64),
        ("k", c_int64),
        ("x", c_void_p),
        ("codes", c_void_p),
        ("scales", c_void_p),
        ("stream", c_void_p),
        ("x_stride", c_int64),
        *_fields(c_int, "scale_rule scale_layout type"),
        ("epsilon", c_float),
        *_fields(c_void_p, "norm_weight residual residual_out up"),
        ("gate", c_int),
        *_fields(c_float, "gate_limit gate_alpha up_limit"),
        ("unquantized", c_void_p),
        *_fields(c_int64, "residual_stride residual_out_stride unquantized_stride"),
    )


class MoeArgs(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_fields(c_int64, "tokens hidden intermediate experts top_k"),
        *_fields(c_void_p, "x expert_ids expert_weights gate_up gate_up_scale down down_scale y workspace"),
        ("workspace_bytes", c_size_t),
        ("stream", c_void_p),
        *_fields(c_int, "row_order gate"),
        *_fields(c_float, "gate_limit gate_alpha up_limit"),
        *_fields(c_int, "quantize_a scale_rule ids_are_int64 batch_invariant bias_type"),
        *_fields(c_void_p, "gate_up_bias down_bias expert_map"),
        *_fields(c_int64, "all_experts x_stride y_stride overlap_previous"),
    )


class PackExpertsArgs(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_fields(c_int64, "experts hidden intermediate"),
        *_fields(c_int, "row_order bias_type"),
        *_fields(c_void_p, "gate_up gate_up_scale down down_scale gate_up_bias"),
        *_fields(c_void_p, "packed_gate_up packed_gate_up_scale packed_down packed_down_scale"),
        ("packed_gate_up_bias", c_void_p),
    )


_PROTOTYPES: dict[str, tuple[type | None, list[type]]] = {
    "mxfp4_status_string": (c_char_p, [c_int]),
    "mxfp4_origin_string": (c_char_p, [c_int]),
    "mxfp4_target": (c_char_p, []),
    "mxfp4_open": (c_int, [c_int, POINTER(c_void_p)]),
    "mxfp4_use_openmp": (None, [c_void_p]),
    "mxfp4_gemm": (c_int, [c_void_p, POINTER(GemmArgs)]),
    "mxfp4_workspace_bytes": (c_int, [c_void_p, POINTER(GemmArgs), POINTER(c_size_t)]),
    "mxfp4_explain": (c_int, [c_void_p, POINTER(GemmArgs), POINTER(Explanation)]),
    "mxfp4_moe": (c_int, [c_void_p, POINTER(MoeArgs)]),
    "mxfp4_moe_workspace_bytes": (c_int, [c_void_p, POINTER(MoeArgs), POINTER(c_size_t)]),
    "mxfp4_moe_explain": (c_int, [c_void_p, POINTER(MoeArgs), POINTER(Explanation)]),
    "mxfp4_pack_experts": (c_int, [POINTER(PackExpertsArgs)]),
    "mxfp4_quantize": (c_int, [c_void_p, POINTER(QuantizeArgs)]),
    "mxfp4_pack_weights": (c_int, [c_int64, c_int64, c_void_p, c_void_p, c_void_p, c_void_p]),
    "mxfp4_unpack_weights": (c_int, [c_int64, c_int64, c_void_p, c_void_p, c_void_p, c_void_p]),
    "mxfp4_pack_gguf": (c_int, [c_int64, c_int64, c_void_p, c_void_p, c_void_p]),
    "mxfp4_unpack_gguf": (c_int, [c_int64, c_int64, c_void_p, c_void_p, c_void_p]),
    "mxfp4_record_misses": (c_int, [c_void_p, c_size_t]),
    "mxfp4_miss_report": (c_int, [c_void_p, c_char_p, c_size_t, POINTER(c_size_t)]),
}


def bind(path: str) -> ctypes.CDLL:
    """Loads a shared build with local symbols, so that builds for several targets can coexist."""
    library = ctypes.CDLL(path, mode=ctypes.RTLD_LOCAL)
    for name, (result, parameters) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = parameters
    return library


def enum_value(argument: str, name: str, values: dict[str, int]) -> int:
    if name not in values:
        raise ValueError(f"{argument} is {name!r}; expected one of {', '.join(values)}")
    return values[name]
