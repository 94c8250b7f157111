"""`from_transformers` beside each processor's own Pillow back end."""

import pickle

import numpy as np
import pixfuse as pf
import pytest
from kinds import kind_named, script
from samples import SOURCES, distance, in_mode, picture, pictures

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

SQUARE = {"height": 112, "width": 112}
CASES = {
    "ViT": ("ViT", {}),
    "ViT, unscaled": ("ViT", {"do_rescale": False, "do_normalize": False, "resample": 1}),
    "ViT, padded": (
        "ViT",
        {"size": {"max_height": 99, "max_width": 120}, "do_pad": True, "do_normalize": False},
    ),
    "DeiT": ("DeiT", {}),
    "ConvNeXt": ("ConvNext", {}),
    "ConvNeXt, cropped": ("ConvNext", {"size": {"shortest_edge": 224}}),
    "DINOv2": ("Bit", {"size": {"shortest_edge": 256}}),
    "CLIP": ("CLIP", {}),
    "CLIP, with a crop that pads": ("CLIP", {"size": {"shortest_edge": 101}, "crop_size": SQUARE}),
    "SigLIP": ("Siglip", {}),
    "SigLIP 2": ("Siglip2", {}),
    "Gemma 3": ("Gemma3", {}),
    "Gemma 3, scanning": (
        "Gemma3",
        {
            "do_pan_and_scan": True,
            "pan_and_scan_min_crop_size": 100,
            "pan_and_scan_max_num_crops": 4,
            "pan_and_scan_min_ratio_to_activate": 1.4,
        },
    ),
    "Qwen2-VL": ("Qwen2VL", {"max_pixels": 150_000}),
    "Qwen3-VL": ("Qwen2VL", {"patch_size": 16, "size": {"shortest_edge": 65_536, "longest_edge": 2**24}}),
    "LLaVA-NeXT": ("LlavaNext", {"size": {"shortest_edge": 168}, "crop_size": {"height": 168, "width": 168}}),
    "InternVL": ("GotOcr2", {"crop_to_patches": True, "size": SQUARE}),
    "GOT-OCR 2": ("GotOcr2", {}),
    "SAM": ("Sam", {"size": {"longest_edge": 320}, "pad_size": {"height": 320, "width": 320}}),
    "DETR": ("Detr", {"size": {"shortest_edge": 200, "longest_edge": 333}}),
}


def processor_of(case, back_end="Pil"):
    name, settings = CASES[case]
    return getattr(transformers, f"{name}ImageProcessor{back_end}")(**settings)


def expect_alike(ours, theirs):
    assert isinstance(ours, type(theirs))
    assert ours.keys() == theirs.keys()
    for key, wanted in theirs.items():
        assert type(ours[key]) is type(wanted), key
        for own, other in (
            zip(ours[key], wanted, strict=True) if isinstance(wanted, list) else [(ours[key], wanted)]
        ):
            assert getattr(own, "dtype", None) == getattr(other, "dtype", None), key
            assert distance(own.cpu() if torch.is_tensor(own) else own, other) <= 1e-6, key


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("case", CASES)
def test_gives_what_the_pillow_back_end_gives(case, source):
    processor, images = processor_of(case), pictures(source)
    if processor.do_convert_rgb:
        images += [in_mode(images[1], mode) for mode in ("L", "RGBA", "P", "LA", "CMYK")]
    expect_alike(
        pf.from_transformers(processor)(images, return_tensors="pt"), processor(images, return_tensors="pt")
    )


@pytest.mark.parametrize("case", CASES)
def test_on_a_gpu_too(case):
    kind_named("torch-cuda")
    processor, images = processor_of(case), pictures("made")
    made = pf.from_transformers(processor)(images, return_tensors="pt", device="cuda")
    assert made.pixel_values.is_cuda
    expect_alike(made, processor(images, return_tensors="pt"))


@pytest.mark.parametrize("case", ["CLIP", "SigLIP 2", "Qwen2-VL", "LLaVA-NeXT", "InternVL", "SAM", "DETR"])
def test_takes_arrays_and_files(case, tmp_path):
    processor, images = processor_of(case), pictures("made")[:2]
    ours = pickle.loads(pickle.dumps(pf.from_transformers(processor_of(case, back_end=""))))
    arrays = [np.array(images[0]), torch.tensor(np.array(images[1])).permute(2, 0, 1)]
    for given in (arrays, arrays[0], np.stack([arrays[0]] * 2), [[images[0]], [images[1]]]):
        expect_alike(ours(given, return_tensors="np"), processor(given, return_tensors="np"))
    expect_alike(pf.from_transformers(processor)(images), processor(images))

    paths = [tmp_path / "a.jpg", tmp_path / "b.png"]
    images[0].save(paths[0], exif=b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0")
    in_mode(images[1], "RGBA").save(paths[1])
    wanted = processor(
        [transformers.image_utils.load_image(str(path)).convert("RGB") for path in paths], return_tensors="pt"
    )
    for given in (paths, [path.read_bytes() for path in paths]):
        expect_alike(ours(given, return_tensors="pt"), wanted)


def test_sizes_follow_each_librarys_rule():
    from transformers import image_transforms, image_utils
    from transformers.models.got_ocr2.image_processing_pil_got_ocr2 import (
        get_all_supported_aspect_ratios,
        get_optimal_tiled_canvas,
    )
    from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize
    from transformers.models.siglip2.image_processing_pil_siglip2 import get_image_size_for_max_num_patches

    canvases = [(336, 672), (672, 336), (672, 672), (1008, 336), (336, 1008)]
    rules = [
        (
            pf.resize(shorter=800, max_size=1333, round="transformers"),
            lambda *size: image_transforms.get_size_with_aspect_ratio(size, 800, 1333),
        ),
        (
            pf.resize(shorter=800, max_size=1333, round="down"),
            lambda *size: image_transforms.get_resize_output_image_size(
                np.empty((3, *size), "V0"), 800, False, 1333, "channels_first"
            ),
        ),
        (
            pf.resize(max_size=1024, round="transformers"),
            lambda *size: transformers.SamImageProcessorPil._get_preprocess_shape(None, size, 1024),
        ),
        (
            pf.resize(640, 480, fit="inside", round="transformers"),
            lambda *size: image_utils.get_image_size_for_max_height_width(size, 480, 640),
        ),
        (pf.resize(multiple_of=28, min_pixels=3136, max_pixels=1003520), smart_resize),
        (
            pf.resize(multiple_of=16, patches=576),
            lambda *size: get_image_size_for_max_num_patches(*size, 16, 576),
        ),
        (
            pf.fit_tiles(448, 448, get_all_supported_aspect_ratios(1, 12)),
            lambda *size: [448 * it for it in get_optimal_tiled_canvas(size, (448, 448), 1, 12)][::-1],
        ),
        (
            pf.fit_tiles(336, 336, [(w // 336, h // 336) for h, w in canvases], fit="pad"),
            lambda *size: transformers.image_processing_utils.select_best_resolution(size, canvases),
        ),
    ]
    random = np.random.default_rng(1)
    sizes = [
        *random.integers(20, 3000, (1500, 2)).tolist(),
        *(random.integers(1, 40, (500, 2)) * 56).tolist(),
    ]
    for pipeline, rule in rules:
        assert [pipeline.output_size(w, h)[::-1] for h, w in sizes] == [
            tuple(rule(*size)) for size in sizes
        ], pipeline


def test_a_calls_own_settings_hold():
    images = pictures("made")[:2]
    for case, settings in [
        ("CLIP", {"size": {"shortest_edge": 240}, "do_normalize": False}),
        ("Qwen2-VL", {"size": {"shortest_edge": 784, "longest_edge": 20_000}}),
        ("DETR", {"do_pad": False}),
    ]:
        processor = processor_of(case)
        expect_alike(pf.from_transformers(processor)(images, **settings), processor(images, **settings))


def test_sam_takes_segmentation_maps():
    processor, images = processor_of("SAM"), pictures("made")[:2]
    maps = [np.asarray(image)[..., 0] // 50 for image in images]
    expect_alike(
        pf.from_transformers(processor)(images, maps, return_tensors="pt"),
        processor(images, maps, return_tensors="pt"),
    )


def test_a_whole_processor_gets_its_part_swapped():
    from tokenizers import Tokenizer, models

    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(models.WordLevel({"cat": 0}, "cat"))
    )
    whole = transformers.CLIPProcessor(processor_of("CLIP"), tokenizer)
    ours, arguments = (
        pf.from_transformers(whole),
        {"text": ["cat"], "images": picture(300, 200), "return_tensors": "pt"},
    )
    assert type(whole.image_processor) is transformers.CLIPImageProcessorPil
    assert ours.image_processor.crop_size == whole.image_processor.crop_size
    expect_alike(ours(**arguments), whole(**arguments))


def test_what_is_not_covered_is_refused_by_name():
    class Mine(transformers.ViTImageProcessorPil):
        pass

    image = picture(61, 40)
    for attempt, name in [
        (lambda: pf.from_transformers(transformers.DonutImageProcessorPil()), "DonutImageProcessorPil"),
        (lambda: pf.from_transformers(Mine()), "Mine"),
        (lambda: pf.from_transformers(processor_of("ViT"))(image, resample=5), "hamming"),
        (lambda: pf.from_transformers(processor_of("ViT"))(image, sharpen=True), "sharpen"),
        (lambda: pf.from_transformers(processor_of("ViT"))(np.zeros((9, 9, 3), "float32")), "float32"),
        (lambda: pf.from_transformers(processor_of("ViT"))(in_mode(image, "RGBA")), "4 channels"),
        (lambda: pf.from_transformers(processor_of("DETR"))(image, annotations=[{}]), "annotations"),
        (
            lambda: pf.from_transformers(processor_of("LLaVA-NeXT"))(image, size={"shortest_edge": 100}),
            "image_grid_pinpoints",
        ),
    ]:
        with pytest.raises(pf.PipelineError, match=name):
            attempt()


def test_the_package_imports_none_of_the_libraries():
    code = "import sys, pixfuse; print({'torch', 'torchvision', 'transformers', 'timm'} & set(sys.modules))"
    assert script(code) == "set()"
