"""The data loader, against Pillow and within PyTorch."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
import weir
import weir.torch
from PIL import Image

AUGMENT = "random_crop width=8 area=0.3,1 ! flip chance=0.5"
COLORS = {"blue": (20, 20, 200), "green": (20, 200, 20), "red": (200, 20, 20)}


@pytest.fixture
def root(tmp_path):
    random = np.random.default_rng(1)
    for name, color in COLORS.items():
        (tmp_path / name / "more").mkdir(parents=True)
        for number in range(7):
            pixels = (random.integers(0, 50, (12 + number, 20, 3)) + color).astype(np.uint8)
            Image.fromarray(pixels).save(
                tmp_path / name / ("more" * (number > 4)) / f"{number}.png"
            )
        (tmp_path / name / "notes.txt").touch()
        (tmp_path / name / ".hidden.png").touch()
    return tmp_path


def loader(root, stages=AUGMENT, kind=weir.Loader, jobs=0, **settings):
    return kind(root, stages, options=weir.Options(device="cpu", jobs=jobs), **settings)


def by_key(loader):
    return {
        key: image.tobytes()
        for batch, _ in loader.batches()
        for key, image in zip(batch.keys, batch.array, strict=True)
    }


def test_pictures_of_any_kind_come_with_their_folders_labels(root):
    Image.new("L", (9, 9), 77).save(root / "red" / os.fsdecode(b'gray "\xff\n.png'))
    pictures = loader(root, "crop x=0 y=0 width=6 height=4", batch_size=5, shuffle=True)
    images, labels = (np.concatenate(parts) for parts in zip(*pictures, strict=True))
    assert pictures.classes == list(COLORS) and len(pictures) == 5 and len(images) == 22
    for image, label, sample in zip(images, labels, pictures.order(), strict=True):
        assert np.array_equal(
            image, Image.open(root / sample.key).convert("RGB").crop((0, 0, 6, 4))
        )
        assert pictures.classes[label] == Path(sample.key).parts[0]


def test_links_are_followed_but_not_in_a_circle(root):
    usual = loader(root).samples
    links = {"all": ".", "red/up": "..", "red/more/here": ".", "red/knot": "knot"}
    for link, target in links.items():
        (root / link).symlink_to(target)
    assert loader(root).samples == usual
    (root / "violet").symlink_to("red/more")
    assert loader(root).samples == [*usual, ("violet/5.png", 3), ("violet/6.png", 3)]


def test_any_seed_of_pytorch_and_any_name_will_do(root):
    (root / "red/0.png").rename(root / os.fsdecode(b"red/\xff.png"))
    for seed in (2**63, 2**64 - 1):
        pictures = loader(root, seed=seed)
        assert list(by_key(pictures)) == [sample.key for sample in pictures.samples]


def test_chance_depends_only_on_seed_epoch_and_key(root):
    usual = by_key(loader(root, shuffle=True, seed=5, epoch=2))
    assert list(
        by_key(loader(root, shuffle=True, seed=5, epoch=2, batch_size=2, jobs=1)).items()
    ) == list(usual.items())
    shards = [by_key(loader(root, seed=5, epoch=2, shard=one, shards=11)) for one in range(11)]
    assert sorted(pair for shard in shards for pair in shard.items()) == sorted(usual.items())
    for seed, epoch in [(5, 3), (6, 2)]:
        other = by_key(loader(root, shuffle=True, seed=seed, epoch=epoch))
        assert list(other) != list(usual) and len(other.items() & usual.items()) < 2


def test_shards_that_drop_the_last_are_alike_and_apart(root):
    settings = {"shuffle": True, "shards": 2, "batch_size": 3, "drop_last": True}
    shards = [loader(root, shard=one, **settings) for one in range(2)]
    assert [[len(labels) for _, labels in shard] for shard in shards] == [[3, 3, 3]] * 2
    assert len(shards[0]) == 3 and not by_key(shards[0]).keys() & by_key(shards[1]).keys()


def test_a_bad_picture_is_left_out_and_labels_stay_in_step(root):
    (root / "blue/2.png").write_text("no picture")
    with pytest.warns(weir.FailureWarning, match="blue/2.png"):
        ((images, labels),) = loader(root)
    assert len(labels) == 20 and np.array_equal(2 - images.mean(axis=(1, 2)).argmax(axis=1), labels)


def test_mistakes(root):
    with pytest.raises(weir.Invalid, match="one size"):
        list(loader(root, ""))
    with pytest.raises(weir.Invalid, match="no folder with pictures"):
        loader(root / "red/more")
    with pytest.raises(weir.Invalid, match="shard"):
        loader(root, shard=2, shards=2)


def test_a_network_learns_from_it(root):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 3, 8), torch.nn.Flatten())
    optimizer = torch.optim.SGD(network.parameters(), lr=0.1)
    pictures = loader(root, kind=weir.torch.Loader, batch_size=7, shuffle=True)
    for epoch in range(5):
        pictures.set_epoch(epoch)
        for images, labels in pictures:
            assert images.is_contiguous(memory_format=torch.channels_last)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(images / 255), labels).backward()
            optimizer.step()
    assert all(network(images / 255).argmax(1).equal(labels) for images, labels in pictures)
