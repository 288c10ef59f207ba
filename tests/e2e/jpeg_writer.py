"""A baseline JPEG writer, for the files that no ordinary encoder makes."""

import struct

import numpy as np

ZIGZAG = sorted(range(64), key=lambda i: (i // 8 + i % 8, i // 8 if (i // 8 + i) % 2 else i % 8))
COSINES = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
COSINES[0] /= np.sqrt(2)

# Each component's blocks in an MCU, across and down. The last two are how ffmpeg says 422 and 444.
SAMPLINGS = {
    "gray": [(1, 1)],
    "gray, with factors": [(2, 2)],
    "444": [(1, 1)] * 3,
    "422": [(2, 1), (1, 1), (1, 1)],
    "440": [(1, 2), (1, 1), (1, 1)],
    "420": [(2, 2), (1, 1), (1, 1)],
    "tall 422": [(2, 2), (1, 2), (1, 2)],
    "tall 444": [(1, 2)] * 3,
}


def segment(marker, contents):
    return struct.pack(">BBH", 0xFF, marker, len(contents) + 2) + contents


def random_codes(symbols, random):
    """Any prefix code of up to 16 bits, with none of all ones: a string of bits for each symbol."""
    lengths = [1, 1]
    while len(lengths) <= len(symbols):
        choices = [i for i, length in enumerate(lengths) if length < 16]
        split = choices[-1] if random.random() < 0.3 else random.choice(choices)
        lengths += [lengths.pop(split) + 1] * 2
    codes, code, last = {}, 0, 0
    for symbol, length in zip(random.permutation(sorted(symbols)), sorted(lengths), strict=False):
        code <<= length - last
        codes[int(symbol)] = format(code, f"0{length}b")
        code, last = code + 1, length
    return codes


def with_value(run, value):
    size = abs(value).bit_length()
    return 16 * run + size, format(value - (value < 0) & (1 << size) - 1, f"0{size}b")[:size]


def block_symbols(block, prediction):
    """Triples of whether it is AC, the symbol, and the bits that follow it."""
    yield 0, *with_value(0, int(block[0]) - prediction)
    last = 0
    for k in np.flatnonzero(block[1:]).tolist():
        yield from [(1, 0xF0, "")] * ((k - last) // 16)
        yield 1, *with_value((k - last) % 16, int(block[k + 1]))
        last = k + 1
    if last < 63:
        yield 1, 0, ""


def scan_symbols(planes, factors, restart, tables):
    """For each interval, triples of the table's number in the file, a symbol and its bits."""
    down, across = (planes[0].shape[i] // factors[0][1 - i] for i in (0, 1))
    intervals = []
    for mcu in range(down * across):
        if mcu % (restart or 1 << 40) == 0:
            intervals.append([])
            predictions = [0, 0, 0]
        y, x = divmod(mcu, across)
        for c, (wide, tall) in enumerate(factors):
            blocks = planes[c][y * tall : (y + 1) * tall, x * wide : (x + 1) * wide]
            for block in blocks.reshape(-1, 64)[:, ZIGZAG]:
                for ac, symbol, bits in block_symbols(block, predictions[c]):
                    intervals[-1].append((16 * ac + tables[c], symbol, bits))
                predictions[c] = int(block[0])
    return intervals


def stuffed(bits):
    bits += "1" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")


def quantized(image, factors, quantizers):
    """Each component's coefficients, by rows of blocks. The channels are taken as YCbCr."""
    most_wide, most_tall = factors[0]
    height, width = image.shape[:2]
    padding = [(0, -height % (8 * most_tall)), (0, -width % (8 * most_wide)), (0, 0)]
    padded = np.pad(image - 128.0, padding, "reflect")
    for c, (wide, tall) in enumerate(factors):
        plane = padded[:: most_tall // tall, :: most_wide // wide, c]
        blocks = plane.reshape(len(plane) // 8, 8, -1, 8).swapaxes(1, 2)
        yield np.rint(COSINES @ blocks @ COSINES.T / quantizers[c]).astype(int)


def write_jpeg(image, sampling, random, *, restart=0, tables=(0, 1, 2), coarsest=30, change=None):
    """With random quantizers and Huffman codes. `change` may edit each plane's coefficients."""
    stated = SAMPLINGS[sampling]
    factors = stated if len(stated) > 1 else [(1, 1)]
    quantizers = random.integers(1, coarsest, (len(stated), 8, 8), endpoint=True)
    planes = list(quantized(image, factors, quantizers))
    for plane in planes if change else []:
        change(plane)
    intervals = scan_symbols(planes, factors, restart, tables)
    used = {}
    for table, symbol, _ in (entry for interval in intervals for entry in interval):
        used.setdefault(table, set()).add(symbol)
    codes = {table: random_codes(symbols, random) for table, symbols in used.items()}

    deep = coarsest > 255
    file = b"\xff\xd8"
    for c, quantizer in enumerate(quantizers):
        values = quantizer.ravel()[ZIGZAG].astype(">u2" if deep else "u1")
        file += segment(0xDB, bytes([16 * deep + c]) + values.tobytes())
    frame = struct.pack(">BHHB", 8, *image.shape[:2], len(stated))
    frame += b"".join(bytes([c + 1, 16 * wide + tall, c]) for c, (wide, tall) in enumerate(stated))
    file += segment(0xC1 if deep or max(tables) > 1 else 0xC0, frame)
    for table, code in codes.items():
        counts = np.bincount([len(bits) for bits in code.values()], minlength=17)[1:]
        file += segment(0xC4, bytes([table, *counts, *code]))
    file += segment(0xDD, struct.pack(">H", restart)) if restart else b""
    selectors = b"".join(bytes([c + 1, 17 * tables[c]]) for c in range(len(stated)))
    file += segment(0xDA, bytes([len(stated)]) + selectors + b"\0\x3f\0")
    for number, interval in enumerate(intervals):
        file += bytes([0xFF, 0xD0 + (number - 1) % 8]) if number else b""
        file += stuffed("".join(codes[table][symbol] + bits for table, symbol, bits in interval))
    return file + b"\xff\xd9"
