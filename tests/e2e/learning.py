"""The model of evolve in NumPy, from its description in docs/learning.md, and tables to learn."""

import csv
import json
from pathlib import Path

import numpy as np


def write_csv(name, header, rows):
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows] if header else rows)
    return name


def read_csv(name):
    return list(csv.reader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


def model_in(folder, name="model.json"):
    return json.loads(Path(folder, name).read_text())


def terms(model, features):
    low, high, mean = (np.array([f[k] for f in model["features"]]) for k in ("low", "high", "mean"))
    filled = np.where(np.isnan(features), mean, features)
    share = np.clip((filled - low) / np.where(high > low, high - low, np.inf), 0, 1)
    angles = (2 * share - 1)[..., None] * 0.75 * np.pi * np.arange(1, model["degree"] + 1)
    pairs = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    pairs = pairs.sum(axis=1) if model["shared"] else pairs
    return np.column_stack([np.ones(len(features)), pairs.reshape(len(features), -1)])


def outputs_of(model, features):
    return terms(model, features) @ np.array(model["coefficients"]).T


def targets_of(model, labels):
    if "classes" not in model:
        low, high = model["label"]["low"], model["label"]["high"]
        return (np.float64(labels)[:, None] - low) / (high - low)
    flags = np.float64(np.array(labels)[:, None] == np.array(model["classes"]))
    return flags[:, 1:] if len(model["classes"]) == 2 else flags


def predictions_of(model, features):
    outputs = outputs_of(model, features)
    if "classes" not in model:
        low, high = model["label"]["low"], model["label"]["high"]
        return low + outputs[:, 0] * (high - low)
    chosen = outputs.argmax(axis=1) if outputs.shape[1] > 1 else np.int64(outputs[:, 0] > 0.5)
    return np.array(model["classes"])[chosen]


def fitness_of(model, features, labels):
    return 1 - np.mean((outputs_of(model, features) - targets_of(model, labels)) ** 2)


def best_fitness(model, features, labels, weights=None):
    """By least squares, which no coefficients can beat."""
    roots = np.sqrt(np.ones(len(labels)) if weights is None else weights / np.mean(weights))[
        :, None
    ]
    basis, targets = roots * terms(model, features), roots * targets_of(model, labels)
    return 1 - np.mean((basis @ np.linalg.lstsq(basis, targets, rcond=None)[0] - targets) ** 2)


def curved(rows=600, width=3, seed=0):
    """Features of unlike scales, and a number that is a noisy sum of curves in them."""
    random = np.random.default_rng(seed)
    plain = random.uniform(-1, 1, (rows, width))
    sums = sum(np.sin(2 * plain[:, i] + i) for i in range(width)) + random.normal(0, 0.05, rows)
    return (plain * 10.0 ** (np.arange(width) % 4) + 7).round(4), (100 * sums).round(3)


def graded(numbers, names):
    edges = np.quantile(numbers, np.linspace(0, 1, len(names) + 1)[1:-1])
    return np.array(names)[np.digitize(numbers, edges)]


def save_table(name, features, labels, header=True):
    names = [f"x{i}" for i in range(features.shape[1])] + ["y"]
    rows = [[*row, label] for row, label in zip(features.tolist(), labels.tolist(), strict=True)]
    return write_csv(name, header and names, rows)
