"""Small random placement problems, and all their plans by the rules in docs/placement.md."""

import itertools
import json
import math
from collections import defaultdict, namedtuple
from dataclasses import dataclass
from pathlib import Path

Outcome = namedtuple("Outcome", "where fits cost latency most_rate")
OPS = {
    "read": "op = read",
    "negative": "op = negative",
    "blend": "op = blend",
    "filter": "op = filter\nwhere = width > 1",
    "write": "op = write",
    "copy": "op = write\nformat = copy",
    "report": "op = report",
}
SINKS = ["write", "copy", "report"]


@dataclass
class Stage:
    name: str
    op: str
    sources: list
    times: dict
    site: str = ""  # its pins
    kind: str = ""
    end: str = ""


@dataclass
class Case:
    stages: list
    sites: dict
    links: dict
    bus: float | None
    rate: float

    def write(self):
        """As p.ini, sites.ini and times.json."""
        pipeline, sites, ends, pins = [], [], ["[place]"], ["[pin]"]
        for stage in self.stages:
            pipeline += [f"[{stage.name}]", OPS[stage.op]]
            if stage.sources:
                pipeline.append("from = " + ", ".join(source.name for source in stage.sources))
            if stage.end:
                ends.append(f"{'out' if stage.sources else 'in'}puts.{stage.name} = {stage.end}")
            if stage.site or stage.kind:
                pins.append(f"{stage.name} = {stage.site} {stage.kind}")
        for name, keys in self.sites.items():
            sites += [f"[{name}]", *(f"{key} = {value}" for key, value in keys.items())]
        for (start, end), (bandwidth, latency, price) in self.links.items():
            sites += [f"[{start} -> {end}]", f"bandwidth = {bandwidth} B/s"]
            sites += [f"latency = {latency} s", f"price = {price}"]
        records = [
            {"name": stage.name, "op": stage.op.replace("copy", "write")} | stage.times
            for stage in self.stages
        ]
        times = {"weir_times": 1, "gpu": "G", "bus_bytes_a_second": self.bus, "stages": records}
        Path("p.ini").write_text("\n".join(pipeline))
        Path("sites.ini").write_text("\n".join(ends + sites + pins))
        Path("times.json").write_text(json.dumps(times))


def about(random, low, high):
    return float(f"{math.exp(random.uniform(math.log(low), math.log(high))):.3g}")


def random_times(random, op):
    items = random.choice([0.05, 0.5, 1]) if op == "filter" else random.choice([1, 1, 1, 0.3, 3])
    times = {"items": items, "bytes": about(random, 1e4, 6e6), "field_bytes": about(random, 9, 3e4)}
    if op == "read":
        times["loaded_bytes"] = about(random, 1e5, 2e6)
    if random.random() < 0.95:
        times["cpu"] = {"core_seconds": about(random, 1e-4, 0.1)}
    if "cpu" not in times or (op not in ["filter", "report"] and random.random() < 0.6):
        times["gpu"] = {
            "core_seconds": about(random, 1e-5, 3e-3),
            "gpu_seconds": about(random, 1e-4, 3e-2),
        }
    return times


def random_stages(random):
    stages = []

    def add(op, *sources):
        stages.append(Stage(f"s{len(stages)}", op, list(sources), random_times(random, op)))

    def takers(stage):
        return [other for other in stages if any(stage is source for source in other.sources)]

    for _ in range(random.choice([1, 1, 1, 2])):
        add("read")
    for _ in range(random.randint(0, 3)):
        op = random.choice(["negative", "negative", "filter", "blend"])
        add(op, *(random.choice(stages[-2:]) for _ in range(2 if op == "blend" else 1)))
    for stage in list(stages):
        if not takers(stage) or random.random() < 0.15:
            add(random.choice(SINKS), stage)
    for stage in stages:
        if stage.op == "negative" and stage.sources[0].op in ["negative", "blend"]:
            stage.times["fused"] = len(takers(stage.sources[0])) == 1 and random.random() < 0.7
    return stages


def random_site(random):
    return {
        "cores": random.choice([0, 1, 2, 2, 4, 4, 16, 64]),
        "core_speed": random.choice([0.25, 1, 2]),
        "core_price": random.choice([0, about(random, 0.005, 0.1), about(random, 0.005, 0.1)]),
        "gpus": random.choice([0, 0, 1, 3]),
        "gpu_speed": random.choice([0.1, 1, 2]),
        "gpu_price": about(random, 0.01, 2),
    }


def random_case(random):
    names = ["camera", "edge", "cloud"][: random.choice([1, 2, 3, 3, 3])]
    links = {
        (start, end): (
            about(random, 2e6, 1e9),
            random.choice([0, about(random, 1e-3, 0.05)]),
            random.choice([0, about(random, 1e-4, 0.02)]),
        )
        for start, end in itertools.permutations(names, 2)
        if random.random() < (0.85 if names.index(start) < names.index(end) else 0.3)
    }
    stages = random_stages(random)
    for stage in stages:
        stage.site = random.choice(names) if random.random() < 0.1 else ""
        stage.kind = random.choice(["cpu", "gpu"]) if random.random() < 0.05 else ""
        if stage.op == "read":
            stage.end = random.choice([names[0], *names])
        elif stage.op in SINKS:
            stage.end = random.choice(["", names[-1], names[-1], random.choice(names)])
    sites = {name: random_site(random) for name in names}
    bus = random.choice([None, about(random, 5e7, 5e9)])
    return Case(stages, sites, links, bus, about(random, 2, 200))


def places_for(case, stage):
    return [
        (site, kind)
        for site, has in case.sites.items()
        for kind in ["cpu", "gpu"]
        if kind in stage.times and has["cores"] and (kind == "cpu" or has["gpus"])
        if stage.site in ["", site] and stage.kind in ["", kind]
    ]


def placements(case):
    for places in itertools.product(*(places_for(case, stage) for stage in case.stages)):
        where = {stage.name: place for stage, place in zip(case.stages, places, strict=True)}
        fused = [stage for stage in case.stages if stage.times.get("fused")]
        if all(where[stage.name] == where[stage.sources[0].name] for stage in fused):
            yield where


def routes(case, start, end):
    """Each is a list of hops: (site, site) for a link, and (site, "up" or "down") for a bus."""
    if start == end:
        return [[]]
    first = [(start[0], "down")] if start[1] == "gpu" else []
    last = [(end[0], "up")] if end[1] == "gpu" else []
    if start[0] == end[0]:
        return [first + last]
    others = [site for site in case.sites if site not in [start[0], end[0]]]
    ways = [
        list(itertools.pairwise([start[0], *between, end[0]]))
        for count in range(len(others) + 1)
        for between in itertools.permutations(others, count)
    ]
    return [first + hops + last for hops in ways if all(hop in case.links for hop in hops)]


def needs_pixels(case, stage):
    if stage.op != "filter":
        return stage.op not in ["report", "copy"]
    takers = [other for other in case.stages if stage.name in [s.name for s in other.sources]]
    return any(needs_pixels(case, taker) for taker in takers)


def shipments(case, where):
    """Giver, taker, the two places, the parts that go with their bytes, and the share of inputs."""

    def of(stage, pixels):
        parts = {"fields": stage.times["field_bytes"]}
        parts |= {"payload": stage.times["bytes"]} if pixels else {}
        return parts, min(stage.times["items"], 1)

    for stage in case.stages:
        name, here, origin = stage.name, where[stage.name], stage
        while origin.sources:
            origin = origin.sources[0]
        if stage.op in ["read", "copy"]:
            files = {"payload": origin.times["loaded_bytes"]}
            yield f"into {origin.name}", name, (origin.end, "cpu"), here, files, 1
        for source in stage.sources:
            yield (
                source.name,
                name,
                where[source.name],
                here,
                *of(source, needs_pixels(case, stage)),
            )
        if stage.op in SINKS:
            yield name, f"out of {name}", here, (stage.end or here[0], "cpu"), *of(stage, True)


def work(case, where):
    """The seconds that an input takes of each site's cores and GPUs, and spends in each stage."""
    seconds, delays, reach = defaultdict(float), defaultdict(float), {}
    for stage in case.stages:
        site, kind = where[stage.name]
        shares = [min(source.times["items"], 1) for source in stage.sources]
        fused = stage.times.get("fused")
        reach[stage.name] = reach[stage.sources[0].name] if fused else min(shares, default=1)
        for unit in ["core", "gpu"] if kind == "gpu" else ["core"]:
            own = stage.times[kind][f"{unit}_seconds"] / case.sites[site][f"{unit}_speed"]
            seconds[site, unit] += own
            delays[stage.name] += own / reach[stage.name]
    return seconds, delays


def assess(case, where, seconds, delays, shipped, chosen):
    carried, finished = defaultdict(dict), defaultdict(float)
    for (giver, taker, _, _, parts, share), hops in zip(shipped, chosen, strict=True):
        time = finished[giver] + delays[taker]
        for hop in hops:
            bandwidth, latency, _ = case.links.get(hop, (case.bus or math.inf, 0, 0))
            time += latency + sum(parts.values()) / share / bandwidth
            carried[hop] |= {(giver, part): size for part, size in parts.items()}
        finished[taker] = max(finished[taker], time)

    needs, cost, most_rate = dict(seconds), 0, math.inf
    for hop, parts in carried.items():
        size = sum(parts.values())
        if hop in case.links:
            most_rate = min(most_rate, case.links[hop][0] / size)
            cost += case.links[hop][2] * size * case.rate * 3600 / 1e9
        elif case.bus:
            needs[hop[0], "gpu"] = max(needs[hop[0], "gpu"], size / case.bus)
    for (site, unit), each in needs.items():
        most_rate = min(most_rate, case.sites[site][f"{unit}s"] / each)
        cost += math.ceil(each * case.rate - 1e-9) * case.sites[site][f"{unit}_price"]
    fits = case.rate <= most_rate * (1 + 1e-9)
    return Outcome(where, fits, cost, max(finished.values()), most_rate)


def every_plan(case):
    for where in placements(case):
        seconds, delays = work(case, where)
        shipped = list(shipments(case, where))
        for chosen in itertools.product(*(routes(case, *one[2:4]) for one in shipped)):
            yield assess(case, where, seconds, delays, shipped, chosen)


def small_case(random, most):
    """A case with no more than so many placements and plans, and those plans."""
    while True:
        case = random_case(random)
        if math.prod(len(places_for(case, stage)) for stage in case.stages) <= most:
            plans = list(itertools.islice(every_plan(case), most + 1))
            if len(plans) <= most:
                return case, plans
