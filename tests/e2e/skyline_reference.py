"""The method of docs/skyline.md in NumPy, with a search that tries every jump."""

import numpy as np

UNIT = 1024


def moved(plane, by, axis=0):
    """At each place the value `by` further on, with edges replicated."""
    return plane.take(np.arange(plane.shape[axis]) + by, axis, mode="clip")


def levels_of(image):
    colors = image[..., :3] if image.shape[2] > 2 else image[..., [0, 0, 0]]
    if image.dtype == np.float32:
        return np.rint(np.nan_to_num(colors).clip(0, 1) * np.float32(255)).astype(int)
    return np.rint(colors / (np.iinfo(image.dtype).max / 255)).astype(int)


def block_means(levels, block):
    sums, counts = levels, np.ones_like(levels)
    for axis, side in enumerate(block):
        starts = np.arange(0, levels.shape[axis], side)
        sums, counts = (np.add.reduceat(plane, starts, axis) for plane in (sums, counts))
    return (sums + counts // 2) // counts


def step(cells, reach, axis):
    smooth = moved(cells, -1, 1 - axis) + 2 * cells + moved(cells, 1, 1 - axis)
    return moved(smooth, -reach, axis) - moved(smooth, reach, axis)


def texture_of(cells):
    return sum(moved(abs(step(cells, 1, 0)).sum(2), by, 1) for by in range(-2, 3))


def edge_costs(cells):
    narrow, wide = step(cells, 1, 0), step(cells, 4, 0)
    sharp = (abs(narrow) - abs(wide - narrow) // 3).clip(0).sum(2)
    sharp[:4] = 0
    texture = texture_of(cells)
    strength = UNIT * sharp // (sharp + 36 + sum(moved(texture, -by) for by in range(3, 11)) // 8)
    falls = narrow[..., 2] > 0
    obstacle = np.where(falls, strength, strength // 4)
    above = np.maximum.accumulate(obstacle) // 2 + (obstacle - 153).clip(0).cumsum(0) // 10
    lowness = 409 * np.arange(len(cells))[:, None] // len(cells)
    return moved(above, -3) - np.where(falls, strength, strength * 3 // 4) - lowness


def toward_zero(dividend, divisor):
    return np.sign(dividend) * (abs(dividend) // divisor)


def region_costs(cells, path):
    red, green, blue = np.moveaxis(cells, 2, 0)
    grades = (
        cells.sum(2) // 96,
        (blue - red) // 12 + 8,
        (2 * green - red - blue) // 16 + 2,
        np.digitize(texture_of(cells), [72, 180, 432], right=True),
    )
    kinds = np.ravel_multi_index(grades, (8, 16, 4, 4), mode="clip")
    is_sky = np.arange(len(cells))[:, None] < path
    sky, land = (
        np.bincount(kinds[side], minlength=2048) * 2**20 // max(side.sum(), 1)
        for side in (is_sky, ~is_sky)
    )
    votes = toward_zero(256 * (2 * land - sky), 2 * land + sky + 100)[kinds]
    return toward_zero(16 * (votes.cumsum(0) - votes), len(cells))


def cheapest_path(costs, climbs):
    totals, origins = np.zeros(len(costs), int), []
    for cost, climb in zip(costs.T, climbs.T, strict=True):
        ways = totals + abs(climb[:, None] - climb)
        origins.append(ways.argmin(1))
        totals = ways.min(1) + cost
    path = [totals.argmin()]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def snapped(levels, path, block):
    height, width, _ = levels.shape
    reach, side = block
    middles = (np.arange(len(path)) + 0.5) * side - 0.5
    guess = np.floor(np.interp(np.arange(width), middles, path) * reach + 0.5 + 1e-9)
    contrast = abs(sum(moved(levels, -1 - i) - moved(levels, i) for i in range(reach))).sum(2)
    distance = abs(np.arange(height)[:, None] - guess)
    return np.where(distance <= reach, contrast * (reach + 1) - distance, -np.inf).argmax(0)


def horizon(image):
    levels = levels_of(image)
    block = (-(-image.shape[0] // 768), -(-image.shape[1] // 1536))
    cells = block_means(levels, block)
    slopes = 128 + 614 * 96 // (96 + abs(step(cells, 1, 1)).sum(2))
    costs, climbs = edge_costs(cells), slopes.cumsum(0) - slopes
    first = cheapest_path(costs, climbs)
    path = cheapest_path(costs + region_costs(cells, first), climbs)
    return path if block == (1, 1) else snapped(levels, path, block)
