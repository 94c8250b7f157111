"""`from_torchvision` and the augmentations beside torchvision and timm, on Pillow images.

To compare under the same draws, a test reads a box or a matrix off the pipeline, or else finds our result
among all that the library could have made.
"""

import collections
import itertools
import math
import pickle
import random
from unittest import mock

import numpy as np
import pixfuse as pf
import pytest
from kinds import kind_named, same
from PIL import Image
from samples import SOURCES, distance, in_mode, picture, pictures

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms")
v2 = pytest.importorskip("torchvision.transforms.v2")
timm = pytest.importorskip("timm.data")
functional = v2.functional

MEAN, STD = timm.IMAGENET_DEFAULT_MEAN, timm.IMAGENET_DEFAULT_STD
NEAREST, LINEAR, CUBIC = (v1.InterpolationMode(name) for name in ("nearest", "bilinear", "bicubic"))
DEIT = {
    "auto_augment": "rand-m9-mstd0.5-inc1",
    "interpolation": "bicubic",
    "re_prob": 0.25,
    "re_mode": "pixel",
}
EVALUATION = {
    "v1": v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor(), v1.Normalize(MEAN, STD)]),
    "v2": v2.Compose(
        [
            v2.Resize(232, CUBIC),
            v2.CenterCrop((200, 224)),
            v2.ToImage(),
            v2.ToDtype(torch.float32, True),
            v2.Normalize(MEAN, STD),
        ]
    ),
    "max_size": v2.Compose(
        [v2.Resize(100, max_size=150), v2.Pad((1, 2), 9), v2.Pad(3, padding_mode="reflect"), v2.PILToTensor()]
    ),
    "longer": v2.Compose([v2.Resize(None, NEAREST, max_size=90), v2.CenterCrop(81), v2.Grayscale(3)]),
    "grey": v1.Compose([v1.Grayscale(), v1.Resize((28, 30)), v1.ToTensor(), v1.Normalize([0.13], [0.31])]),
    "timm": timm.create_transform(224, interpolation="bicubic"),
    "timm, oblong": timm.create_transform((3, 120, 160)),
    "timm, squash": timm.create_transform(128, crop_mode="squash", use_prefetcher=True),
    "timm, border": timm.create_transform(128, crop_mode="border"),
    "timm, no_aug": timm.create_transform(96, is_training=True, no_aug=True),
    "tones": v2.Compose(
        [
            v2.RandomPosterize(5, 1),
            v2.RandomAdjustSharpness(2.2, 1),
            v2.RandomSolarize(200, 1),
            v2.RandomAutocontrast(1),
            v2.RandomInvert(1),
            v2.RandomEqualize(1),
            v2.RandomGrayscale(1),
        ]
    ),
}


def draws(pipeline, image, count):
    pixels = np.atleast_3d(image)
    return pipeline(np.broadcast_to(pixels, (count, *pixels.shape)), seed=1)


def source_matrices(pipeline, width, height, count):
    return np.array([np.linalg.inv(pipeline.matrix(width, height, seed=1, index=i)) for i in range(count)])


def boxes_of(pipeline, width, height, count):
    """Top, left, height and width."""
    m, (w, h) = source_matrices(pipeline, width, height, count), pipeline.output_size(width, height)
    return np.rint([m[:, 1, 2], m[:, 0, 2], m[:, 1, 1] * h, m[:, 0, 0] * w]).astype(int).T


def expect_one_distribution(ours, theirs):
    """Of each column, by Kolmogorov and Smirnov's test at a level of 1e-4."""
    for a, b in zip(np.sort(np.round(ours, 5), 0).T, np.sort(np.round(theirs, 5), 0).T, strict=True):
        both = np.concatenate([a, b])
        gap = np.abs(
            np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)
        ).max()
        assert gap < 2.23 * math.sqrt(1 / len(a) + 1 / len(b))


def expect_drawn_from(results, outcomes, tolerance):
    """`outcomes` are images with their chances. Equal ones count as one."""
    chances = collections.Counter()
    for image, chance in outcomes:
        chances[np.asarray(image).tobytes()] += chance
    images = np.frombuffer(b"".join(chances), "uint8").reshape(len(chances), -1).astype("int16")
    counts = np.zeros(len(images))
    for result, count in collections.Counter(result.tobytes() for result in results).items():
        differences = np.abs(images - np.frombuffer(result, "uint8"))
        nearest = differences.sum(1).argmin()
        assert differences[nearest].max() <= tolerance
        counts[nearest] += count
    expected = np.array(list(chances.values())) * len(results)
    assert ((counts - expected) ** 2 / expected).sum() < len(counts) + 5 * math.sqrt(2 * len(counts))


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", EVALUATION)
def test_evaluation_gives_the_librarys_values(name, source):
    transform, images = EVALUATION[name], pictures(source)
    ours = pickle.loads(pickle.dumps(pf.from_torchvision(transform)))
    for image, in_list in zip(images, ours(images), strict=True):
        wanted = transform(image)
        assert torch.is_tensor(ours(image)) == torch.is_tensor(wanted)
        assert np.asarray(ours(image)).dtype == np.asarray(wanted).dtype
        assert distance(ours(image), wanted) <= 1e-6
        assert distance(in_list, wanted) <= 1e-6


@pytest.mark.parametrize("mode", ["L", "RGBA", "P"])
def test_evaluation_of_other_modes(mode, tmp_path):
    image = in_mode(picture(333, 517), mode)
    image.save(tmp_path / "a.png")
    assert (
        distance(
            pf.from_torchvision(EVALUATION["v1"])(tmp_path / "a.png"), EVALUATION["v1"](image.convert("RGB"))
        )
        <= 1e-6
    )
    transform = v1.Compose([v1.Resize(64), v1.CenterCrop(60), v1.ToTensor(), v1.Normalize([0.5], [0.25])])
    assert (
        distance(
            pf.from_torchvision(transform)(image), transform(image.convert("RGB") if mode == "P" else image)
        )
        <= 1e-6
    )


def test_tensors_are_within_a_code_of_torchvisions():
    batch = torch.stack([functional.pil_to_tensor(picture(333, 217, index=i)) for i in range(2)])
    for stages in (
        [v2.Resize(64), v2.CenterCrop(50)],
        [v2.Resize(64, antialias=False)],
        [v2.Resize(40, NEAREST)],
    ):
        transform = v2.Compose([v2.ToImage(), *stages])
        assert distance(pf.from_torchvision(transform)(batch), transform(batch)) <= 1
    transform = v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, True), v2.Resize(64)])
    assert distance(pf.from_torchvision(transform)(batch), transform(batch)) <= 1e-5


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_random_resized_crop_equals_pillows_crop(source, mode):
    for interpolation, image in itertools.product((LINEAR, CUBIC), pictures(source)):
        image = in_mode(image, mode)
        pipeline = pf.from_torchvision(v2.RandomResizedCrop((48, 70), interpolation=interpolation)).pipeline
        for result, box in zip(
            pipeline([image] * 3, seed=1), boxes_of(pipeline, *image.size, 3).tolist(), strict=True
        ):
            assert distance(result, functional.resized_crop(image, *box, (48, 70), interpolation)) == 0


@pytest.mark.parametrize("size", [(500, 375), (900, 100), (30, 700)])
def test_boxes_have_the_librarys_distribution(size):
    torch.manual_seed(1)
    image = Image.new("L", size)
    theirs = [v1.RandomResizedCrop.get_params(image, (0.08, 1), (3 / 4, 4 / 3)) for _ in range(1500)]
    expect_one_distribution(boxes_of(pf.random_resized_crop(224), *size, 1500), theirs)
    transform = v2.RandomCrop((120, 40), padding=(4, 2), pad_if_needed=True)
    drawn = [transform.make_params([image]) for _ in range(1500)]
    theirs = [(it["top"] - it["padding"][1], it["left"] - it["padding"][0]) for it in drawn]
    expect_one_distribution(boxes_of(pf.from_torchvision(transform).pipeline, *size, 1500)[:, :2], theirs)


def test_timms_random_filter_is_either():
    image = picture(61, 40)
    transform = timm.RandomResizedCropAndInterpolation(30, (1, 1), (61 / 40, 61 / 40), "random")
    outcomes = [(image.resize((30, 30), filter), 0.5) for filter in (2, 3)]
    expect_drawn_from(draws(pf.from_torchvision(transform).pipeline, image, 200), outcomes, 0)


@pytest.mark.parametrize("library", [v1, v2])
def test_chances_hold(library):
    image = picture(12, 9)
    both = library.RandomApply([library.RandomVerticalFlip(1), library.RandomInvert(0.5)], 0.8)
    transform = library.Compose([library.RandomHorizontalFlip(0.3), both])
    outcomes = []
    for first, chance in ((image, 0.7), (functional.hflip(image), 0.3)):
        turned = functional.vflip(first)
        outcomes += [(first, 0.2 * chance), (turned, 0.4 * chance), (functional.invert(turned), 0.4 * chance)]
    expect_drawn_from(draws(pf.from_torchvision(transform).pipeline, image, 1000), outcomes, 0)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("interpolation", [NEAREST, LINEAR, CUBIC])
def test_random_affine_equals_pillows_transform(source, interpolation):
    for mode, settings in [
        (
            "RGB",
            {
                "degrees": 40,
                "translate": (0.1, 0.3),
                "scale": (0.5, 2),
                "shear": (-9, 9, -20, 20),
                "fill": (9, 99, 199),
            },
        ),
        ("L", {"degrees": 0, "scale": (0.3, 3), "center": (5, 7)}),
    ]:
        image = in_mode(picture(161, 117, source), mode)
        pipeline = pf.from_torchvision(v1.RandomAffine(**settings, interpolation=interpolation)).pipeline
        for result, m in zip(
            pipeline([image] * 12, seed=1), source_matrices(pipeline, *image.size, 12), strict=True
        ):
            m[np.abs(m) < 1e-12] = 0
            wanted = image.transform(
                image.size,
                Image.Transform.AFFINE,
                m[:2].ravel(),
                v1.functional.pil_modes_mapping[interpolation],
                fillcolor=settings.get("fill", 0),
            )
            assert distance(result, wanted) <= (0 if interpolation == NEAREST else 1)


def pillows_matrices(transform, image, count):
    """Those that the library hands to Pillow, or the identity."""
    found = []
    for _ in range(count):
        with mock.patch.object(Image.Image, "transform", autospec=True, return_value=image) as spy:
            transform(image)
        found.append(spy.call_args.args[3] if spy.called else (1, 0, 0, 0, 1, 0))
    return found


@pytest.mark.parametrize(
    "transform",
    [
        v2.RandomAffine((-10, 50), (0.1, 0.3), (0.5, 2), (-9, 19, -20, 5)),
        v1.RandomRotation((-5, 40), center=(3, 9)),
        v2.TrivialAugmentWide(),
        timm.rand_augment_transform("rand-m7-mstd2-n1-p0.9"),
        timm.rand_augment_transform("rand-m13-mstd101-mmax12-n1-p1"),
    ],
    ids=["affine", "rotation", "trivial", "normal", "even"],
)
def test_matrices_have_the_librarys_distribution(transform):
    torch.manual_seed(1), random.seed(1), np.random.seed(1)
    ours = source_matrices(pf.from_torchvision(transform).pipeline, 40, 30, 2000)[:, :2].reshape(-1, 6)
    theirs = np.array(pillows_matrices(transform, picture(40, 30), 2000))
    expect_one_distribution(ours, theirs)
    expect_one_distribution(*(m[np.abs(m - (1, 0, 0, 0, 1, 0)).sum(1) > 1e-9] for m in (ours, theirs)))


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_color_jitter_takes_each_order(source, mode):
    image = in_mode(picture(40, 30, source), mode)
    steps = {"brightness": 1.31, "contrast": 0.62, "saturation": 1.9} | (
        {} if mode == "RGBA" else {"hue": -0.13}
    )
    if mode == "RGBA":
        image.putalpha(200)
    outcomes = []
    for order in itertools.permutations(steps):
        made = image
        for name in order:
            made = getattr(functional, f"adjust_{name}")(made, steps[name])
        outcomes.append((made, 1 / math.factorial(len(steps))))
    transform = v2.ColorJitter(**{name: (amount, amount) for name, amount in steps.items()})
    expect_drawn_from(draws(pf.from_torchvision(transform).pipeline, image, 600), outcomes, 0)


def test_color_jitters_factor_is_even():
    torch.manual_seed(1)
    image, transform = Image.new("RGB", (5, 5), (150, 80, 40)), v1.ColorJitter(0.4, 0.5, 1.2, 0.1)
    ours = draws(pf.from_torchvision(transform).pipeline, image, 1500)[:, 0, 0]
    expect_one_distribution(ours, [transform(image).getpixel((0, 0)) for _ in range(1500)])


def test_hsv_hue_is_within_a_code_for_all_colors():
    codes = np.arange(0, 2**24, 5, "uint32")[: 1831**2]
    image = Image.fromarray(codes.view("uint8").reshape(1831, 1831, 4)[..., :3])
    for turns in (0, 0.31, -0.5):
        assert distance(pf.hue(360 * turns, "hsv")(image), functional.adjust_hue(image, turns)) <= 1
    floats = functional.to_dtype(functional.pil_to_tensor(picture(61, 40)), torch.float32, True)
    assert distance(pf.hue(-40, "hsv")(floats), functional.adjust_hue(floats, -40 / 360)) <= 1e-5


def torchvisions_outcomes(transform, image, bins):
    space = transform._AUGMENTATION_SPACE
    for (name, (magnitudes, is_signed)), index, sign in itertools.product(space.items(), bins, (1, -1)):
        amounts = magnitudes(transform.num_magnitude_bins, image.height, image.width)
        amount = 0 if amounts is None else float(amounts[index]) * (sign if is_signed else 1)
        made = transform._apply_image_or_video_transform(
            image, name, amount, transform.interpolation, transform._fill
        )
        yield made, 1 / (len(space) * len(bins) * 2)


def timms_outcomes(transform, image):
    for op, draw in itertools.product(transform.ops, (0.25, 0.75)):
        with mock.patch("random.random", side_effect=[0, draw] if op.prob < 1 else [draw]):
            yield op(image), op.prob / len(transform.ops) / 2
    if transform.ops[0].prob < 1:
        yield image, 1 - transform.ops[0].prob


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_torchvisions_policies(source, mode):
    image = in_mode(picture(47, 36, source), mode)
    for transform, tolerance in [
        (v2.RandAugment(1), 0),
        (v2.RandAugment(1, 22, interpolation=LINEAR, fill=77), 1),
    ]:
        results = draws(pf.from_torchvision(transform).pipeline, image, 600)
        expect_drawn_from(results, torchvisions_outcomes(transform, image, [transform.magnitude]), tolerance)
    transform = v2.TrivialAugmentWide()
    results = draws(pf.from_torchvision(transform).pipeline, image, 2500)
    expect_drawn_from(results, torchvisions_outcomes(transform, image, range(31)), 0)


def test_two_rounds_are_independent():
    image, transform = picture(31, 24), v2.RandAugment()
    outcomes = [
        (second, chance * more)
        for first, chance in torchvisions_outcomes(transform, image, [9])
        for second, more in torchvisions_outcomes(transform, first, [9])
    ]
    expect_drawn_from(draws(pf.from_torchvision(transform).pipeline, image, 3000), outcomes, 0)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("config", ["rand-m9-n1-inc1", "rand-m3-n1-p1", "rand-m14-mmax20-n1-inc1-p1"])
def test_timms_rand_augment(source, config):
    image = picture(47, 36, source)
    transform = timm.rand_augment_transform(config, {"img_mean": (124, 116, 104), "interpolation": 3})
    expect_drawn_from(
        draws(pf.from_torchvision(transform).pipeline, image, 1000), timms_outcomes(transform, image), 1
    )


@pytest.mark.parametrize(
    "transform",
    [
        v1.RandomErasing(0.7, value=(2, 3, 4)),
        v2.RandomErasing(1, (0.3, 0.9), (0.5, 1), "random"),
        timm.random_erasing.RandomErasing(0.6, mode="pixel", device="cpu"),
        timm.random_erasing.RandomErasing(1, mode="rand", max_count=3, device="cpu"),
    ],
    ids=["fill", "noise", "timm", "several"],
)
def test_erasing_has_the_librarys_distribution(transform):
    def describe(batch):
        erased = batch[:, 0] != 9
        rows, columns = erased.any(2), erased.any(1)
        first = batch[np.arange(len(batch)), :, rows.argmax(1), columns.argmax(1)]
        spread = [own[1][where].std() if where.any() else 0 for own, where in zip(batch, erased, strict=True)]
        return np.column_stack(
            [rows.sum(1), columns.sum(1), rows.argmax(1), columns.argmax(1), first, np.round(spread, 3)]
        )

    torch.manual_seed(1), random.seed(1)
    batch = torch.full((1000, 3, 20, 32), 9.0)
    ours = pf.from_torchvision(v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32), transform]))(batch)
    expect_one_distribution(
        describe(ours.numpy()), describe(np.stack([transform(own.clone()) for own in batch]))
    )


def test_gaussian_blur_is_within_a_code():
    image, transform = picture(61, 40), v2.GaussianBlur(9, (1.3, 1.3))
    assert distance(pf.from_torchvision(transform)(image), transform(image)) <= 1


@pytest.mark.parametrize(
    "settings",
    [
        DEIT,
        {
            "interpolation": "random",
            "grayscale_prob": 0.2,
            "gaussian_blur_prob": 0.3,
            "color_jitter_prob": 0.8,
        },
    ],
    ids=["DeiT", "jitter"],
)
def test_timms_training_has_its_distribution(settings):
    def describe(batch):
        return torch.cat(
            [batch.mean((2, 3)), batch.std((2, 3)), batch[:, :, 3, 5], batch.diff().abs().mean((2, 3))], 1
        ).numpy()

    torch.manual_seed(1), random.seed(1), np.random.seed(1)
    image, transform = picture(90, 70), timm.create_transform(32, is_training=True, **settings)
    ours = pf.from_torchvision(transform)
    expect_one_distribution(
        describe(ours([image] * 800)), describe(torch.stack([transform(image) for _ in range(800)]))
    )
    made = [(torch.manual_seed(seed), ours(image))[1] for seed in (5, 5, 6)]
    assert torch.equal(made[0], made[1])
    assert not torch.equal(made[0], made[2])


def test_training_from_jpegs_on_a_gpu_equals_the_cpus(tmp_path):
    kind_named("torch-cuda")
    paths = [tmp_path / f"{index}.jpg" for index in range(96)]
    for index, path in enumerate(paths):
        picture(300 + index, 200 + index % 7 * 40).save(path, subsampling=index % 3)
    ours = pf.from_torchvision(timm.create_transform(224, is_training=True, **DEIT))
    same(ours(paths, device="cuda", seed=3).cpu().numpy(), ours(paths, seed=3).numpy())


def test_what_is_not_covered_is_refused_by_name():
    for transform, name in [
        (v1.Compose([v1.Resize(9), v1.Lambda(abs)]), "Lambda"),
        (v1.Compose([abs]), "abs"),
        (v2.RandomPerspective(), "RandomPerspective"),
        (v2.RandomRotation(9, expand=True), "expand"),
        (v2.Resize(9, v1.InterpolationMode.HAMMING), "hamming"),
        (v2.RandomApply([v2.Resize(9)]), "resize"),
        (timm.create_transform(9, True, auto_augment="v0"), "AutoAugment"),
        (timm.create_transform(9, True, auto_augment="rand-m9-tweights"), "choice of transforms"),
    ]:
        with pytest.raises(pf.PipelineError, match=name):
            pf.from_torchvision(transform)
