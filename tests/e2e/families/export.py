"""Makes the files here: graphs as PyTorch's exporter writes them, with the weights left out.

The architectures are torchvision's, except for the U-Net. Those of opset 20 need PyTorch 2.6 or
later with onnxscript, and the others were made with 1.13: python export.py NAME...
"""

import gzip
import io
import sys
from pathlib import Path

import onnx
import torch
from torch import nn
from torchvision import models


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(taken, made, 3, padding=1), nn.BatchNorm2d(made), nn.ReLU())
            for taken, made in [(3, 8), (8, 16), (16, 32), (32, 16), (24, 8)]
        )
        self.up, self.last = nn.ConvTranspose2d(32, 16, 2, 2), nn.Conv2d(8, 2, 1)

    def forward(self, x):
        large = self.blocks[0](x)
        medium = self.blocks[1](nn.functional.max_pool2d(large, 2))
        small = self.blocks[2](nn.functional.max_pool2d(medium, 2))
        medium = self.blocks[3](torch.cat([self.up(small), medium], 1))
        grown = nn.functional.interpolate(medium, scale_factor=2, mode="bilinear")
        return self.last(self.blocks[4](torch.cat([grown, large], 1))).sigmoid()


def vit():
    return models.VisionTransformer(64, 16, 2, 3, 48, 96, num_classes=10)


PLAIN = {"aux_logits": False, "init_weights": False, "transform_input": True}
FAMILIES = {
    "resnet-11": models.resnet18,
    "googlenet-13": lambda: models.googlenet(**PLAIN),
    "inception-17": lambda: models.inception_v3(**PLAIN),
    "mobilenet2-9": models.mobilenet_v2,
    "mobilenet3-13": models.mobilenet_v3_small,
    "efficientnet-17": models.efficientnet_b0,
    "vit-13": vit,
    "vit-17": vit,
    "vit-20": vit,
    "mobilenet3-20": models.mobilenet_v3_small,
    "unet-11": UNet,
}

for name in sys.argv[1:]:
    network, side, file = FAMILIES[name]().eval(), 80 if "inception" in name else 64, io.BytesIO()
    for parameter in network.parameters():  # the exporter would merge equal ones
        nn.init.uniform_(parameter, 0.5, 1)
    torch.onnx.export(
        network,
        torch.zeros(2, 3, side, side),
        file,
        input_names=["x"],
        output_names=["y"],
        dynamic_axes={"x": {0: "batch"}},
        opset_version=int(name.split("-")[1]),
    )
    model = onnx.load_from_string(file.getvalue())
    for node in model.graph.node:  # these name the exporter's own files
        node.ClearField("doc_string")
        if hasattr(node, "metadata_props"):
            node.ClearField("metadata_props")
    for tensor in model.graph.initializer:
        if tensor.data_type == tensor.FLOAT and len(tensor.raw_data) > 16:
            tensor.ClearField("raw_data")
    packed = gzip.compress(model.SerializeToString(), mtime=0)
    Path(__file__).with_name(f"{name}.onnx.gz").write_bytes(packed)
