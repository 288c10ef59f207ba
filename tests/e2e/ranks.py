"""Starting several ranks."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import Service, require

SETTINGS = {
    "HWLOC_COMPONENTS": "-opencl",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # These spare the search for other networks, and two seconds after any status but 0.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def with_mpi(weir):
    require(shutil.which("mpirun") and (weir.prefix / "lib/weir/mpi.so").exists(), "Open MPI")
    weir.env |= SETTINGS
    # Open MPI leaks in code that it then unloads, so only a whole stack shows whose a leak is.
    weir.env["ASAN_OPTIONS"] += ":fast_unwind_on_malloc=0"
    return weir


def mpirun(count):
    return ["mpirun", "--quiet", "-n", str(count)]


@contextmanager
def serve(weir, command):
    """Like Weir.serve for any command. A terminated mpirun takes its ranks along."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, env=weir.env, stdin=subprocess.DEVNULL, stderr=log) as process,
    ):
        try:
            yield Service(process, log)
        finally:
            process.terminate()


def process_of(rank, launcher):
    """The id of a rank that a running mpirun has started."""
    for children in Path(f"/proc/{launcher.process.pid}/task").glob("*/children"):
        for child in children.read_text().split():
            with suppress(OSError):
                settings = Path(f"/proc/{child}/environ").read_bytes().split(b"\0")
                if f"OMPI_COMM_WORLD_RANK={rank}".encode() in settings:
                    return int(child)
    raise AssertionError(f"rank {rank} is not running")


def stats_file():
    return json.loads(Path("stats.json").read_text())


@contextmanager
def namespace():
    """A network and a host name of its own, which last as long as a process that waits in them."""
    holder = ["unshare", "--net", "--uts", "sh", "-c", "ip link set lo up && echo && exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        require(process.stdout.readline(), "the right to make network namespaces")
        yield process.pid


def inside(space):
    return ["nsenter", "--net", "--uts", "--target", str(space)]


@contextmanager
def two_hosts(weir):
    """Joins 192.0.2.1 and 192.0.2.2 by a veth pair and nothing else, and lets mpirun on the first
    reach the second without ssh, also as gpu_1.far.invalid. Gives the command that enters the
    first."""
    require(shutil.which("ip") and os.geteuid() == 0, "iproute2, and to be root")
    with namespace() as near, namespace() as far:
        pair = f"ip link add wire type veth peer name wire netns {far}"
        subprocess.run([*inside(near), *pair.split()], check=True)
        for number, (name, space) in enumerate([("near", near), ("far", far)], 1):
            script = (
                f"hostname {name}; ip addr add 192.0.2.{number}/24 dev wire; ip link set wire up"
            )
            subprocess.run([*inside(space), "sh", "-ec", script], check=True)
        agent = Path("agent").resolve()
        check = "case $1 in 192.0.2.2 | gpu_1.far.invalid) shift ;; *) exit 255 ;; esac"
        agent.write_text(f'#!/bin/sh\n{check}\nexec {" ".join(inside(far))} sh -c "$*"\n')
        agent.chmod(0o755)
        weir.env["OMPI_MCA_plm_rsh_agent"] = str(agent)
        weir.env["OMPI_MCA_btl"] = "self,vader,tcp"
        weir.env["OMPI_MCA_oob_tcp_if_include"] = "wire"
        yield inside(near)
