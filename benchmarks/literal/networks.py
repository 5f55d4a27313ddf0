"""Each takes the weights of BDX's network, and shares the parts that BDX writes literally too."""

import copy

import torch
from torch import nn


class DannLstm(nn.Module):
    """One-dimensional layers, and a two-layer `nn.LSTM`."""

    def __init__(self, ours):
        super().__init__()
        layers = []
        for convolution, _, norm, _ in ours.encoder[:-1]:
            outputs, inputs, _, kernel = convolution.weight.shape
            plain = nn.Conv1d(inputs, outputs, kernel, stride=2, padding=kernel // 2 - 1)
            plain.load_state_dict({"weight": convolution.weight[:, :, 0], "bias": convolution.bias})
            layers += [plain, nn.ReLU(), nn.BatchNorm1d(outputs), nn.MaxPool1d(2)]
            layers[-2].load_state_dict(norm.state_dict())
        self.encoder = nn.Sequential(*layers, nn.Flatten())
        self.classifier, self.discriminator = copy.deepcopy([ours.classifier, ours.discriminator])
        self.lstm = nn.LSTM(2048, 128, num_layers=2, dropout=0.2)
        lower = {f"{name}_l0": value for name, value in ours.life.lower.state_dict().items()}
        upper = {name.replace("l0", "l1"): value for name, value in ours.life.upper.state_dict().items()}
        self.lstm.load_state_dict(lower | upper)
        self.output = nn.Sequential(nn.Dropout(0.2), copy.deepcopy(ours.life.output))

    def encode(self, windows):
        return self.encoder(windows[:, None])

    def life(self, features, histories):
        return self.output(self.lstm(features[histories])[0][-1]).squeeze(1)

    def condition(self, features, reversal):
        return self.discriminator((1 + reversal) * features.detach() - reversal * features)


def mmdsc_cbam_bilstm(ours):
    """The 128 x 128 stem as a plain convolution."""
    literal, stem = copy.deepcopy(ours), ours.stem
    literal.stem = nn.Conv2d(1, stem.out_channels, stem.kernel_size, stem.stride, stem.padding, bias=False)
    literal.stem.load_state_dict(stem.state_dict())
    return literal


class MultiScaleCell(nn.Module):
    """The 3, 5 and 7 convolutions one by one, and then their 1 x 1 fusion."""

    def __init__(self, ours):
        super().__init__()
        self.branches, self.fusion = ours.branches, ours.fusion

    def forward(self, frames):
        count, _, *size = frames[0].shape
        hidden = cell = torch.zeros(count, self.fusion.out_channels // 4, *size)
        states = []
        for frame in frames:
            seen = torch.cat([frame.contiguous(), hidden], dim=1)
            gates = self.fusion(torch.cat([branch(seen) for branch in self.branches], dim=1))
            admit, keep, emit, candidate = gates.chunk(4, dim=1)
            cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
            hidden = emit.sigmoid() * cell.tanh()
            states.append(hidden.mean(dim=(2, 3)))
        return states


def ms_convlstm(ours):
    literal = copy.deepcopy(ours)
    literal.cells = nn.ModuleList(map(MultiScaleCell, literal.cells))
    return literal
