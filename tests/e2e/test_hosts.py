"""Ranks that wait, stop and die; files of hosts; and two hosts with a wire between them."""

import os
import select
import signal
import time
from pathlib import Path

import pytest
from harness import PATIENCE, files, outputs, pipeline, records, require
from ranks import mpirun, process_of, serve, stats_file, two_hosts, with_mpi
from test_place import ROW, plan_sepia, sepia_times
from test_ranks import pictures

pytestmark = pytest.mark.plain

# The 21st input is held up on rank 1, until there is a file named go.
HELD = """[pipeline] / checkpoint = 0 / batch = 1 / [read] / [negative] / [write]
[sieve] / from = negative / stall = 20 / until = go / sign = held / rank = 1
[report] / path = report.jsonl"""
LONG = 300  # inputs; far more than can be in flight


def link_pictures(count):
    pictures(1, "one")
    Path("in").mkdir()
    for number in range(count):
        Path(f"in/{number:03}.png").hardlink_to("one/00.png")


def seconds_on_a_core(process):
    return (
        sum(
            int(task.read_text().split()[0])
            for task in Path(f"/proc/{process}/task").glob("*/schedstat")
        )
        / 1e9
    )


@pytest.mark.parametrize(("victim", "then"), [(1, 3), (0, 1)])
def test_a_killed_rank_fails_the_job_and_any_number_resume_it(kit, victim, then):
    pictures(30)
    # The held input may overtake earlier ones, which then need a second worker.
    run = ["run", pipeline(HELD), "in", "-o", "out", "--resume", "--jobs", 2]
    with serve(with_mpi(kit), [*mpirun(2), *kit.command(*run)]) as job:
        job.until(lambda: Path("held").exists() and Path("out/19.png").exists())
        leader = os.pidfd_open(process_of(0, job))
        os.kill(process_of(victim, job), signal.SIGKILL)
        job.ends(128 + signal.SIGKILL)
    # This mpirun does not wait for those that it kills, and rank 0 holds OUT until it has gone.
    assert select.select([leader], [], [], PATIENCE)[0]
    os.close(leader)
    Path("go").touch()
    kit(*run, through=mpirun(then))
    kit("run", "p.ini", "in", "-o", "alone")
    assert outputs("out") == files("alone")
    assert kit.stats(*run[1:], through=mpirun(2))["items"]["done"] == 0


def test_a_stuck_rank_gets_no_more_and_nobody_spins(kit):
    text = """[numbers] / end = 5000 / mark_every = 9999 / tally = tally
    [whoami] / slow = 1 / until = go / rank = 1- / [report] / path = report.jsonl"""
    run = kit.command("run", pipeline(text), "-o", "out", "--batch", 1, "--jobs", 1)
    with serve(with_mpi(kit), [*mpirun(3), *run]) as job:
        job.until(lambda: Path("tally").exists() and Path("tally").stat().st_size > 1000)
        ranks = [process_of(rank, job) for rank in range(3)]

        def is_quiet():
            before = list(map(seconds_on_a_core, ranks))
            time.sleep(0.3)
            return all(
                seconds_on_a_core(rank) - then < 0.01
                for rank, then in zip(ranks, before, strict=True)
            )

        job.until(is_quiet)
        assert Path("tally").stat().st_size < 1200  # the source waits
        Path("go").touch()
        job.ends(0)
    ranks = [record["whoami"] for record in records("out/report.jsonl")]
    assert len(ranks) == 5000 and set(ranks) == {1, 2}
    assert ranks[:40].count(1) <= 4


def test_a_signal_to_one_helper_interrupts_the_run(kit):
    link_pictures(LONG)
    run = kit.command("run", pipeline(HELD), "in", "-o", "out", "--jobs", 1)
    with serve(with_mpi(kit), [*mpirun(2), *run]) as job:
        job.until(Path("held").exists)
        os.kill(process_of(1, job), signal.SIGTERM)
        time.sleep(0.5)  # nothing shows that rank 0 has heard
        Path("go").touch()
        log = job.ends(128 + signal.SIGTERM)
    done = len(records("out/report.jsonl"))
    assert log.startswith(f"interrupted: {done} done") and 20 < done == len(files("out")) - 1 < LONG


def test_hosts_keeps_the_meaning_of_a_signal(kit):
    link_pictures(LONG)
    hosts = pipeline("[localhost] / devices = 2", "hosts.ini")
    run = kit.command("run", "--hosts", hosts, pipeline(HELD), "in", "-o", "out", "--jobs", 1)
    with serve(with_mpi(kit), run) as job:
        job.until(Path("held").exists)
        job.process.send_signal(signal.SIGINT)
        job.until(lambda: "stopping after" in job.log)
        Path("go").touch()
        log = job.ends(128 + signal.SIGINT)
    assert log.count("stopping after") == 1
    assert f"interrupted: {len(files('out')) - 1} done" in log


def test_a_watch_on_two_ranks(weir):
    Path("in").mkdir()
    run = weir.command("run", "negative", "in", "-o", "out", "--watch", "--set", "negative.rank=1")
    with serve(with_mpi(weir), [*mpirun(2), *run, "--set", "read.settle=0"]) as job:
        job.until(Path("out/.weir/journal.sqlite").exists)
        pictures(1, "new")
        Path("new/00.png").rename("in/00.png")
        job.until(Path("out/00.png").exists)
        job.process.send_signal(signal.SIGUSR2)
        assert "stopped: 1 done" in job.ends(0)


@pytest.mark.parametrize(
    ("name", "hosts", "names"),
    [
        (
            "negative",
            "[192.0.2.1] / [far] / address = gpu_1.far.invalid / devices = 3",
            ["near", *["far"] * 3],
        ),
        ("diamond", "[192.0.2.2] / [192.0.2.1] / devices = 0", ["far", "near"]),
    ],
)
def test_across_two_network_namespaces(weir, name, hosts, names):
    pictures(8)
    Path("in/large.png").write_bytes(Path("in/00.png").read_bytes() + bytes(3 << 20))
    weir("run", name, "in", "-o", "alone")
    run = ["run", name, "in", "-o", "out", "--batch", 1, "--stats", "stats.json"]
    with two_hosts(with_mpi(weir)) as near:
        weir(*run, f"--hosts={pipeline(hosts, 'hosts.ini')}", through=near)
    assert files("out") == files("alone")
    assert [rank["host"] for rank in stats_file()["ranks"]] == names
    assert all(device["items"] for device in stats_file()["devices"])


def false_mpirun(script):
    """Gives the environment in which it is found."""
    Path("mpirun").write_text(f"#!/bin/sh\n{script}\n")
    Path("mpirun").chmod(0o755)
    return {"PATH": f"{os.getcwd()}:{os.environ['PATH']}"}


def test_hosts_tells_what_mpirun_would_pass_over(weir):
    run = ["run", "sepia", "in", "-o", "-", "--hosts", pipeline("[localhost]", "hosts.ini")]
    env = false_mpirun('echo "$@"; exit 137')
    killed = weir(*run, env=env, status=137)
    assert "status 137: a rank was killed" in killed.stderr and b"--quiet" in killed.stdout
    assert b"--quiet" not in weir(*run, "--verbose", env=env, status=137).stdout
    env = false_mpirun("trap exit USR2; while :; do echo frame; done")
    with open("/dev/full", "wb") as full:
        log = weir(*run, env=env, status=3, stdout=full).stderr
    assert log == "cannot write to standard output: No space left on device\n"


def test_the_command_that_hosts_starts(weir):
    false_mpirun('printf "%s\\n" "$@"; exit 7')
    hosts = "[a] / address = first / [Big One] / address = second / devices = 2"
    hosts = pipeline(f"{hosts} / [pin] / sepia = big one gpu", "hosts.ini")
    run = ["run", "sepia", "$(x) y", "--hosts", hosts, "-o", "out", "--", "-z"]
    words = weir(*run, env={"PATH": os.getcwd()}, status=7).stdout.decode().splitlines()
    assert words[words.index("--host") :][:4] == ["--host", "first,second,second", "-n", "3"]
    assert words[words.index("run") :] == [
        *["run", "--set", "sepia.rank=1-2", "--set", "sepia.device=gpu", "--device", weir.device],
        *["-o", "out", "--", "sepia", "$(x) y", "-z"],
    ]
    assert "write ./:" in weir(*run, ":", env={"PATH": os.getcwd()}, status=2).stderr
    assert "write ./-mca.png" in weir(*run, "-mca.png", env={"PATH": os.getcwd()}, status=2).stderr
    named = ["run", pipeline("[read] / [-mca] / op = sepia / [write]"), "--hosts"]
    named.append(pipeline("[a] / [pin] / -mca = a", "pins.ini"))
    assert "rename that stage" in weir(*named, env={"PATH": os.getcwd()}, status=2).stderr
    assert "install Open MPI" in weir(*run, env={"PATH": "/none"}, status=3).stderr


@pytest.mark.parametrize(
    ("hosts", "message"),
    [
        ("# none", "hosts.ini:1: there are no hosts"),
        ("node slots=2", "hosts.ini:1: "),
        ("[a] / device = 2", 'hosts.ini:2: [a] has no key "device"; did you mean "devices"?'),
        ("[a] / address = -oProxyCommand=x", 'hosts.ini:2: "-oProxyCommand=x" is no host name'),
        ("[a] / address = me@first", "hosts.ini:2: mpirun takes no user in an address"),
        ("[a:2]", 'hosts.ini:1: "a:2" is no host name'),
        ("[a] / [b] / address = A", "hosts.ini:3: [b] has the address of [a]"),
        ("[a] / [pin] / sepia = b", 'hosts.ini:3: "b" is not a host of this file'),
        ("[a] / [pin] / sepai = a", 'did you mean "sepia"?'),
    ],
)
def test_a_wrong_file_of_hosts(weir, hosts, message):
    hosts = pipeline(hosts, "hosts.ini")
    assert message in weir("graph", "sepia", "--hosts", hosts, status=2).stderr


def test_a_pin_leaves_an_operators_own_key_rank_alone(kit):
    hosts = pipeline("[a] / [pin] / own_rank = a", "hosts.ini")
    log = kit("graph", "-e", "own_rank rank=0.5", "--hosts", hosts, status=2).stderr
    assert log.startswith("hosts.ini:3: [own_rank] has a key rank of its own")


def test_place_writes_the_hosts(weir):
    require(weir("place", "--help", status=(0, 3)).returncode == 0, "GLPK")
    sepia_times()
    sites = ROW.replace("[edge] /", "[edge] / address = 192.0.2.7 /", 1)
    sites += "[place] / outputs = cloud / [pin] / sepia = edge gpu"
    planned = plan_sepia(weir, sites, "--save-hosts", "hosts.ini")
    assert Path("hosts.ini").read_text().splitlines()[1:] == [
        *["", "[camera]", "devices = 0", "", "[edge]", "address = 192.0.2.7", "devices = 1"],
        *["", "[pin]", "read = edge cpu", "sepia = edge gpu", "write = edge cpu"],
    ]
    assert "the files of [write] will be at camera, and not at cloud as planned" in planned.stderr
    assert "rank 1: kernel sepia" in weir("graph", "sepia", "--hosts", "hosts.ini").stdout.decode()
    plan_sepia(weir, sites, "--save-hosts", "hosts.ini")
    refused = plan_sepia(weir, sites, "--save-hosts", "sites.ini", status=2)
    assert "would overwrite sites.ini" in refused.stderr
