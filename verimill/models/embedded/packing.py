"""Faster linear layers on x86 processors."""

import platform

import torch


class PackedLinear(torch.nn.Module):
    """The same product as `nn.Linear`, with the weights laid out once for oneDNN instead of at every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self.bias = linear.bias
        self.activation: tuple[str, list[float], str] = ("none", [], "")

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, *self.activation)


def pack_linear_layers(model: torch.nn.Module) -> None:
    weight = next(model.parameters())
    x86 = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()
    if not (x86 and weight.is_cpu):
        return
    if weight.dtype == torch.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return
    for name in [name for name, module in model.named_modules() if type(module) is torch.nn.Linear]:
        model.set_submodule(name, PackedLinear(model.get_submodule(name)))
    if model.config.vision_config.hidden_act == "gelu_pytorch_tanh":
        # As a pass of its own, the activation is a seventh of the vision tower's time.
        for layer in model.model.vision_model.encoder.layers:
            layer.mlp.fc1.activation = ("gelu", [], "tanh")
            layer.mlp.activation_fn = torch.nn.Identity()
    # A parameter that still points into the weights file would keep all of it in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()
