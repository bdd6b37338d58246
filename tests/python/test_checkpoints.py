"""A checkpoint runs as its writer runs it, or is refused by the name of what stands in the way."""

import json
import shutil

import pytest

import mxfp4_tuned as mx
from reference import DATA, relative_error

torch = pytest.importorskip("torch")
from safetensors.torch import load_file, save_file

from mxfp4_tuned.checkpoint import Checkpoint, CheckpointError
from mxfp4_tuned.torch import Linear

CHECKPOINTS = DATA / "checkpoints"
NAMES = sorted(path.name for path in CHECKPOINTS.iterdir() if path.is_dir())
Q, K, O = (f"model.layers.0.self_attn.{name}_proj" for name in "qko")  # noqa: E741
UP, DOWN = "model.layers.0.mlp.up_proj", "model.layers.0.mlp.down_proj"
CT, CT_ROTATED = "compressed-tensors-w4a4", "compressed-tensors-rotated"
INPUTS, GROUP, ROTATION = "global_quant_config.input_tensors", "config_groups.group_0", "algo_config.0"
TRANSFORM = "transform_config.config_groups.v"


def writers(name, layer):
    expected = load_file(CHECKPOINTS / f"{name}.expected.safetensors")
    return expected[f"{layer}.input"], expected[f"{layer}.output"]


def assert_matches_writer(path, name, layer):
    x, y = writers(name, layer)
    assert relative_error(Linear.from_safetensors(path, layer)(x), y) < 1e-3


def stored(name):
    return load_file(CHECKPOINTS / name / "model.safetensors")


@pytest.fixture
def edited(tmp_path):
    """A copy of a checkpoint, with settings changed by their dotted paths. A tensor of None is removed."""

    def edit(name, settings=(), tensors=()):
        config = json.loads((CHECKPOINTS / name / "config.json").read_text())
        for path, value in dict(settings).items():
            *parents, key = (int(part) if part.isdigit() else part for part in path.split("."))
            section = config["quantization_config"]
            for parent in parents:
                section = section[parent]
            section[key] = value
        (tmp_path / "config.json").write_text(json.dumps(config))
        kept = {key: t.clone() for key, t in (stored(name) | dict(tensors)).items() if t is not None}
        save_file(kept, tmp_path / "model.safetensors")
        return tmp_path

    return edit


@pytest.mark.parametrize("layer", [Q, DOWN])
@pytest.mark.parametrize("name", NAMES)
def test_outputs_are_the_writers(torch_place, name, layer):
    x, y = writers(name, layer)
    loaded = Linear.from_safetensors(CHECKPOINTS / name, layer, device=torch_place.device)
    assert relative_error(loaded(x.to(torch_place.device)), y) < 1e-3
    restored = Linear(loaded.in_features, loaded.out_features, loaded.bias is not None, torch_place.device)
    restored.load_state_dict(loaded.state_dict())
    assert relative_error(restored(x.to(torch_place.device)), y) < 1e-3


def test_a_named_file_brings_its_config():
    assert_matches_writer(CHECKPOINTS / "quark-floor/model.safetensors", "quark-floor", Q)


def test_the_callers_options_win():
    assert not Linear.from_safetensors(CHECKPOINTS / "quark-weight-only", Q, keep_a=False).keep_a
    layer = Linear.from_safetensors(CHECKPOINTS / "quark-floor", Q, keep_a=True, scale_rule="ceil")
    assert (layer.keep_a, layer.scale_rule) == (True, "ceil")


def test_layers_fuse_only_where_they_treat_the_input_alike(edited):
    x, y = writers("quark-rotated", Q)
    fused = Linear.from_safetensors(CHECKPOINTS / "quark-rotated", [K, Q])
    assert relative_error(fused(x)[:, 32:], y) < 1e-3
    with pytest.raises(CheckpointError, match="rotations differ"):
        Linear.from_safetensors(CHECKPOINTS / "quark-rotated", [Q, O])
    weight_only = {"weight": {"dtype": "fp4", "group_size": 32, "scale_format": "e8m0"}}
    with pytest.raises(CheckpointError, match="their activations"):
        Linear.from_safetensors(edited("quark-w4a4", {"layer_quant_config": {K: weight_only}}), [Q, K])


def test_quarks_schemes_take_precedence_as_in_quark(edited):
    def scheme(mode):
        fp4 = {"dtype": "fp4", "group_size": 32, "scale_format": "e8m0"}
        return {"weight": fp4, "input_tensors": fp4 | {"scale_calculation_mode": mode}}

    by_name = {"*attn*": scheme("floor"), "*k_proj": scheme("ceil"), Q: scheme(None)}
    path = edited(
        "quark-w4a4", {"layer_quant_config": by_name, "layer_type_quant_config.Linear": scheme("ceil")}
    )
    assert [Linear.from_safetensors(path, name).scale_rule for name in (Q, K, UP)] == [
        "even",
        "floor",
        "ceil",
    ]


def test_compressed_tensors_groups_take_precedence_as_in_the_writer(edited):
    group = Checkpoint(CHECKPOINTS / CT).config["quantization_config"]["config_groups"]["group_0"]
    groups = {
        "a": group | {"targets": ["re:.*attn"], "input_activations": None},
        "b": group | {"targets": ["Linear", Q]},
        "c": group | {"targets": [DOWN], "input_activations": {"num_bits": 8, "type": "float"}},
    }
    path = edited(CT, {"config_groups": groups, "format": "mixed-precision"})
    formats = [Checkpoint(path).linear(name).activations.format for name in (Q, K, UP, DOWN)]
    assert formats == ["mxfp4", "bf16", "mxfp4", "fp8"]
    assert Linear.from_safetensors(path, DOWN).keep_a


SIGNS = stored("quark-rotated")[f"{Q}.input_rotation"]
NOT_LISTED = {f"{ROTATION}.online_config.online_rotation_layers": None}
SHARED = {f"{Q}.input_rotation": None, "model.shared_input_rotation_32": SIGNS}
MATRIX = f"{DOWN}.v_input.weight"
ORDER = torch.randperm(32, generator=torch.Generator().manual_seed(0))
UNORDERED = stored(CT_ROTATED)[MATRIX][ORDER.argsort()][:, ORDER.argsort()]
EQUIVALENTS = {
    "smoothing": ("quark-w4a4", Q, {"algo_config": [{"name": "smooth", "alpha": 1}, {"name": "gptq"}]}, {}),
    "folded rotation": ("quark-w4a4", DOWN, {"algo_config": [{"name": "rotation", "r1": True}]}, {}),
    "r1 by template": ("quark-rotated", Q, NOT_LISTED, {}),
    "r4": ("quark-rotated", DOWN, NOT_LISTED, {}),
    "shared rotation": ("quark-rotated", Q, {}, SHARED),
    "trained": (
        "quark-rotated",
        Q,
        {f"{ROTATION}.trainable": True},
        {f"{Q}.input_rotation": SIGNS.double() / 32**0.5},
    ),
    "prescale": (
        "quark-rotated",
        Q,
        {f"{ROTATION}.online_config.use_input_prescale": True},
        {f"{Q}.input_prescale": SIGNS[3].repeat(2).float(), f"{Q}.input_rotation": SIGNS * SIGNS[3, :, None]},
    ),
    "preset": (CT, Q, {"config_groups": {"MXFP4": ["Linear"]}}, {}),
    "folded transform": (CT_ROTATED, Q, {f"{TRANSFORM}.apply.1.targets": ["Linear"]}, {}),
    "tied matrix": (
        CT_ROTATED,
        DOWN,
        {f"{TRANSFORM}.apply.0.targets": [DOWN, UP]},
        {MATRIX: None, f"{UP}.v_input.weight": stored(CT_ROTATED)[MATRIX]},
    ),
    "permuted inverse": (
        CT_ROTATED,
        DOWN,
        {f"{TRANSFORM}.randomize": True, f"{TRANSFORM}.apply.0.inverse": True},
        {MATRIX: UNORDERED.T.contiguous(), f"{DOWN}.v_input.perm": ORDER},
    ),
}


@pytest.mark.parametrize(("name", "layer", "settings", "tensors"), EQUIVALENTS.values(), ids=EQUIVALENTS)
def test_other_ways_to_state_the_same_layer(edited, name, layer, settings, tensors):
    assert_matches_writer(edited(name, settings, tensors), name, layer)


def test_transforms_run_in_the_order_of_the_writers_hooks(edited):
    torch.manual_seed(0)
    matrices = {
        "a_input": torch.randn(16, 16),
        "b_input": torch.randn(64, 64),
        "b_output": torch.randn(64, 64),
    }
    groups = {
        name: {
            "type": "random-matrix",
            "head_dim": size,
            "apply": [{"targets": Q, "location": at} for at in ats],
        }
        for name, size, ats in (("a", 16, ["input"]), ("b", None, ["input", "output"]))
    }
    name = "compressed-tensors-weight-only"
    tensors = {f"{Q}.{module}.weight": matrix for module, matrix in matrices.items()}
    layer = Linear.from_safetensors(edited(name, {"transform_config": {"config_groups": groups}}, tensors), Q)
    x = torch.randn(5, 64)
    turned = ((x @ matrices["b_input"]).view(5, 4, 16) @ matrices["a_input"]).view(5, 64)
    expected = Linear.from_safetensors(CHECKPOINTS / name, Q)(turned) @ matrices["b_output"]
    assert relative_error(layer(x), expected) < 0.005


def test_a_rotation_of_the_whole_input_is_kept_as_its_factors(tmp_path):
    torch.manual_seed(0)
    signs = torch.kron(torch.randint(2, (20, 20)) * 2 - 1, SIGNS.long()).to(torch.int8)
    weights = mx.quantize(torch.randn(16, 640).bfloat16())
    tensors = {"l.weight": weights.values, "l.weight_scale": weights.scales, "l.input_rotation": signs}
    save_file(tensors, tmp_path / "layer.safetensors")
    layer, x = Linear.from_safetensors(tmp_path, "l", keep_a=True), torch.randn(3, 640)
    expected = x @ (signs / 640**0.5) @ mx.dequantize(weights, dtype=torch.float32).T
    assert relative_error(layer(x), expected) < 0.005
    assert relative_error(x @ layer.dequantize(torch.float32).T, expected) < 1e-5


def test_a_large_hadamard_matrix_takes_little_memory():
    from mxfp4_tuned.torch._rotation import factor, rotate

    torch.manual_seed(0)
    sylvester = torch.kron(SIGNS[:4, :4].contiguous(), SIGNS).float()
    matrix, x = torch.kron(torch.randn(3, 3).sign(), sylvester) / 384**0.5, torch.randn(2, 768)
    inner, outer = factor(matrix)
    assert (inner.shape, outer.shape) == ((128, 128), (3, 3))
    assert relative_error(rotate(x, inner, outer), (x.view(4, 384) @ matrix).view(2, 768)) < 1e-5


ONES = torch.ones(64)
REFUSALS = [
    ("quark-w4a4", {"quant_method": "awq"}, {}, "quant_method"),
    ("quark-w4a4", {"new_setting": False}, {}, "new_setting"),
    ("quark-w4a4", {"export.weight_format": "fake_quantized"}, {}, "weight_format"),
    ("quark-w4a4", {"global_quant_config.weight.scale_format": "e4m3"}, {}, "scale_format"),
    ("quark-w4a4", {"global_quant_config.weight.dtype": "int4"}, {}, "int4"),
    ("quark-w4a4", {"global_quant_config.weight": [{"dtype": "fp4"}]}, {}, "global_quant_config.weight"),
    ("quark-w4a4", {"global_quant_config.output_tensors": {"dtype": "fp8_e4m3"}}, {}, "output_tensors"),
    ("quark-w4a4", {"global_quant_config.bias": {"dtype": "int8"}}, {}, "bias"),
    ("quark-w4a4", {f"{INPUTS}.dtype": "fp6_e2m3"}, {}, "fp6_e2m3"),
    ("quark-w4a4", {f"{INPUTS}.group_size": 16}, {}, "group_size"),
    ("quark-w4a4", {f"{INPUTS}.is_dynamic": False}, {}, "is_dynamic"),
    ("quark-w4a4", {f"{INPUTS}.round_method": "floor"}, {}, "round_method"),
    ("quark-w4a4", {f"{INPUTS}.scale_calculation_mode": "best"}, {}, "scale_calculation_mode"),
    ("quark-w4a4", {"algo_config": [{"name": "svdquant"}]}, {}, "svdquant"),
    ("quark-w4a4", {"kv_cache_quant_config": {"*q_proj": {}}}, {}, "kv_cache_quant_config"),
    ("quark-w4a4", {"exclude": ["*self_attn*"]}, {}, "exclude"),
    ("quark-w4a4", {}, {f"{Q}.input_rotation": SIGNS}, "input_rotation"),
    ("quark-w4a4", {}, {f"{Q}.weight_scale_2": ONES}, "weight_scale_2"),
    ("quark-w4a4", {}, {f"{Q}.lora_A.weight": ONES}, "lora_A"),
    ("quark-w4a4", {}, {f"{Q}.weight_scale": torch.ones(64, 2)}, "weight_scale is F32"),
    ("quark-w4a4", {}, {f"{Q}.weight_scale": torch.ones(64, 4).byte()}, r"\(64, 4\)"),
    ("quark-w4a4", {}, {f"{Q}.bias": ONES[:1]}, "bias"),
    ("quark-rotated", {}, {f"{Q}.input_rotation": None}, "rotation"),
    ("quark-rotated", NOT_LISTED, {f"{Q}.input_rotation": None}, "rotation"),
    ("quark-rotated", {}, {f"{Q}.input_rotation": 0 * SIGNS}, "not orthogonal"),
    ("quark-rotated", {f"{ROTATION}.rotation_size": 64}, {}, "rotation"),
    ("quark-rotated", {f"{ROTATION}.r5": True}, {}, "r5"),
    ("quark-rotated", {f"{ROTATION}.online_config.use_input_prescale": True}, {}, "input_prescale"),
    ("quark-rotated", {}, {f"{Q}.input_prescale": ONES}, "input_prescale"),
    (CT, {"format": "nvfp4-pack-quantized"}, {}, "nvfp4"),
    (CT, {"sparsity_config": {"format": "sparse-24-bitmask"}}, {}, "sparsity_config"),
    (CT, {"ignore": ["re:.*q_proj"]}, {}, "ignore"),
    (CT, {"ignore": ["re:("]}, {}, "not a valid pattern"),
    (CT, {f"{GROUP}.weights.actorder": "group"}, {}, "actorder"),
    (CT, {f"{GROUP}.output_activations": {"num_bits": 8}}, {}, "output_activations"),
    (CT, {f"{GROUP}.input_activations.type": "int"}, {}, "int4"),
    (CT, {f"{GROUP}.input_activations.dynamic": "local"}, {}, "dynamic"),
    (CT, {}, {f"{Q}.weight_global_scale": ONES}, "weight_global_scale"),
    (CT_ROTATED, {f"{TRANSFORM}.apply.0.targets": [Q]}, {MATRIX: None}, "rotation"),
    (CT_ROTATED, {f"{TRANSFORM}.apply.0.location": "elsewhere"}, {}, "location"),
]


@pytest.mark.parametrize(("name", "settings", "tensors", "cause"), REFUSALS, ids=[r[3] for r in REFUSALS])
def test_what_is_not_understood_is_refused_by_name(edited, name, settings, tensors, cause):
    path = edited(name, settings, tensors)
    with pytest.raises(CheckpointError) as error:
        Linear.from_safetensors(path, Q)
    error.value.args = (str(error.value).replace(str(path), ""),)  # the folder is named after the test
    error.match(cause)


def test_settings_outside_the_layers_are_listed(edited):
    assert Checkpoint(CHECKPOINTS / "quark-rotated").unapplied == ()
    (setting,) = Checkpoint(edited("quark-rotated", {f"{ROTATION}.r3": True})).unapplied
    assert "r3" in setting


FIRST, SECOND = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
INDEX = "model.safetensors.index.json"


@pytest.fixture
def sharded(tmp_path):
    """The biases are in the second file."""
    tensors = stored("quark-floor")
    weight_map = {name: SECOND if name.endswith("bias") else FIRST for name in tensors}
    for file in (FIRST, SECOND):
        save_file({name: t for name, t in tensors.items() if weight_map[name] == file}, tmp_path / file)
    (tmp_path / INDEX).write_text(json.dumps({"weight_map": weight_map}), encoding="utf-8-sig")
    shutil.copy(CHECKPOINTS / "quark-floor/config.json", tmp_path)
    return tmp_path


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("named", ["", FIRST])
def test_a_missing_or_cut_shard_is_named(sharded, indexed, named):
    if not indexed:
        (sharded / INDEX).unlink()
    assert_matches_writer(sharded / named, "quark-floor", Q)
    (sharded / SECOND).write_bytes((sharded / SECOND).read_bytes()[:-9])
    with pytest.raises(CheckpointError, match=SECOND):
        Linear.from_safetensors(sharded / named, Q)
    (sharded / SECOND).unlink()
    with pytest.raises(FileNotFoundError, match=SECOND):
        Linear.from_safetensors(sharded / named, Q)


def test_the_index_decides(sharded):
    save_file(
        {name: torch.zeros_like(t) for name, t in stored("quark-floor").items()}, sharded / "a.safetensors"
    )
    assert_matches_writer(sharded, "quark-floor", Q)
    (sharded / INDEX).unlink()
    with pytest.raises(CheckpointError, match="more than one file"):
        Linear.from_safetensors(sharded, Q)


@pytest.mark.parametrize(
    ("file", "cause"), [(FIRST, "has no"), (None, "leaves out"), ("../x", "in that folder")]
)
def test_an_index_that_disagrees_with_its_shards(sharded, file, cause):
    weight_map = json.loads((sharded / INDEX).read_bytes())["weight_map"]
    weight_map[f"{Q}.bias" if file else f"{K}.weight_scale"] = file
    (sharded / INDEX).write_text(json.dumps({"weight_map": {k: v for k, v in weight_map.items() if v}}))
    with pytest.raises(CheckpointError, match=cause):
        Linear.from_safetensors(sharded, Q)


@pytest.mark.parametrize("file", ["config.json", INDEX])
def test_damaged_json_is_named(sharded, file):
    (sharded / file).write_text('{"cut": ')
    with pytest.raises(CheckpointError, match=file):
        Linear.from_safetensors(sharded, Q)


@pytest.mark.parametrize("with_config", [True, False])
def test_deepseeks_fp4_experts_run_on_bf16_and_its_fp8_layers_say_so(tmp_path, with_config):
    source, e8m0 = stored("quark-weight-only"), torch.float8_e8m0fnu
    tensors = {
        "experts.0.w2.weight": source[f"{DOWN}.weight"].view(torch.int8),
        "experts.0.w2.scale": source[f"{DOWN}.weight_scale"].view(e8m0),
        "attn.weight": torch.ones(128, 128).to(torch.float8_e4m3fn),
        "attn.scale": torch.ones(1, 1).to(e8m0),
    }
    save_file(tensors, tmp_path / "model.safetensors")
    settings = {"quant_method": "fp8", "fmt": "e4m3", "scale_fmt": "ue8m0", "weight_block_size": [128, 128]}
    if with_config:
        (tmp_path / "config.json").write_text(
            json.dumps({"expert_dtype": "fp4", "quantization_config": settings})
        )
    x, y = writers("quark-weight-only", DOWN)
    assert relative_error(Linear.from_safetensors(tmp_path, "experts.0.w2")(x), y) < 1e-3
    with pytest.raises(CheckpointError, match="attn is FP8"):
        Linear.from_safetensors(tmp_path, "attn")


def test_a_models_problems_come_from_its_headers():
    checkpoint = Checkpoint(CHECKPOINTS / "quark-weight-only")
    one_by_one, fused = {(64, 64), (32, 64), (128, 64), (64, 128)}, {(128, 64), (256, 64)}
    assert set(checkpoint.problems()) == {("w4a16", *size, 0, 0) for size in one_by_one | fused}
    # Both ranks hold the one key and value head.
    assert {problem[1:3] for problem in checkpoint.problems(2)} == {(96, 64), (64, 32), (128, 64), (64, 64)}
    with pytest.raises(ValueError, match="o_proj is 64 x 64"):
        checkpoint.problems(4)
