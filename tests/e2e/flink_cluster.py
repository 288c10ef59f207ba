"""A Flink cluster of separate processes, on loopback and on ports that are free."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from harness import PATIENCE, ROOT, require

# These processes live for seconds, so they should start fast rather than run fast.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none"

LOGGING = """rootLogger.level = WARN
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = CONSOLE
"""


def flink_home():
    home = next(ROOT.glob("build/flink-env/lib/python*/site-packages/pyflink"), None)
    require(home and shutil.which("javac"), "Flink and a JDK, which tools/test installs")
    return home


def free_ports(count):
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


def settings(folder, rpc_port, rest_port):
    hosts = "jobmanager.rpc.address jobmanager.bind-host rest.address rest.bind-address"
    hosts += " taskmanager.host taskmanager.bind-host"
    sizes = {"task.heap": 256, "task.off-heap": 16, "framework.heap": 64, "framework.off-heap": 64}
    sizes |= {"managed": 16, "jvm-metaspace": 256}
    ranges = [f"{part}.{end}" for part in ("network", "jvm-overhead") for end in ("min", "max")]
    return {
        **dict.fromkeys(hosts.split(), "127.0.0.1"),
        **{f"taskmanager.memory.{part}.size": f"{size}m" for part, size in sizes.items()},
        **{f"taskmanager.memory.{name}": "64m" for name in ranges},
        **{f"{wait}.timeout": f"{PATIENCE}s" for wait in ("client", "heartbeat", "pekko.ask")},
        "jobmanager.rpc.port": rpc_port,
        "rest.port": rest_port,
        "taskmanager.cpu.cores": 1,
        "taskmanager.numberOfTaskSlots": 12,
        "heartbeat.interval": "500ms",  # two that cannot be delivered tell of a death
        "restart-strategy.type": "fixed-delay",
        "restart-strategy.fixed-delay.attempts": 20,
        "restart-strategy.fixed-delay.delay": "1s",
        "web.refresh-interval": "100ms",
        "io.tmp.dirs": folder,
        "web.tmpdir": folder,
    }


def parent_of(process_id):
    """None once it has ended."""
    try:
        status = Path(f"/proc/{process_id}/stat").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, parent = status.rpartition(b") ")[2].split()[:2]
    return None if state == b"Z" else int(parent)


def children(process):
    numbers = sorted(int(name) for name in os.listdir("/proc") if name.isdigit())
    return [number for number in numbers if parent_of(number) == process.pid]


class Cluster:
    """Starts Flink's own main classes, since each of its scripts would first start three JVMs."""

    def __init__(self, folder, env):
        self.home, self.folder, self.processes = flink_home(), folder, []
        rpc_port, self.rest_port = free_ports(2)
        folder.mkdir()
        shipped = (self.home / "conf/config.yaml").read_text()
        self.jvm_options = re.search(r"^ +all: (.*)", shipped, re.MULTILINE)[1]
        lines = settings(folder, rpc_port, self.rest_port) | {"env.java.opts.all": self.jvm_options}
        (folder / "config.yaml").write_text("".join(f"{k}: {v}\n" for k, v in lines.items()))
        (folder / "log4j-cli.properties").write_text(LOGGING)
        self.env = env | {
            "FLINK_HOME": str(self.home),
            "FLINK_CONF_DIR": str(folder),
            "FLINK_LOG_DIR": str(folder),
            "JAVA_TOOL_OPTIONS": QUICK_JVM,
            "JDK_JAVAC_OPTIONS": "-Xlint:all -Werror",
            "LC_ALL": "C",  # in which Java cannot name a file that is not ASCII
        }

    def __enter__(self):
        self.start("entrypoint.StandaloneSessionClusterEntrypoint")
        return self

    def __exit__(self, *unused):
        for process in self.processes:
            process.kill()
            process.wait()

    def start(self, main):
        command = ["setpriv", "--pdeathsig", "KILL"]  # for when pytest itself is killed
        command += ["java", *self.jvm_options.split(), "-Xmx512m", "-cp", f"{self.home}/lib/*"]
        command += [f"-Dlog4j.configurationFile={self.folder}/log4j-cli.properties"]
        command += [f"org.apache.flink.runtime.{main}", "--configDir", self.folder]
        with open(self.folder / "log", "ab") as log:
            process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def start_task_manager(self):
        return self.start("taskexecutor.TaskManagerRunner")

    def ask(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.rest_port}/{path}", data, {"Content-Type": "application/json"}
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=PATIENCE) as answer:
            return json.load(answer)

    def until(self, condition, pause=0.1):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            alive = self.processes[0].poll() is None and self.processes[-1].poll() is None
            log = self.folder / "log"
            assert alive and time.monotonic() < deadline, log.read_text(errors="replace")[-20000:]
            time.sleep(pause)

    def submit(self, folder, *arguments):
        """Through the job's own script. Gives the job's path in the REST API."""
        command = [os.path.abspath(f"{folder}/submit"), *arguments]
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return "jobs/" + re.search(r"JobID (\w+)", done.stdout)[1]

    def is_running(self, job):
        tasks = self.ask(job)["vertices"]
        return tasks and all(task["tasks"]["RUNNING"] == task["parallelism"] for task in tasks)

    def checkpoint(self, job):
        """Returns once one is complete."""

        def completes():
            self.until(lambda: self.is_running(job))
            request = f"{job}/checkpoints/" + self.ask(f"{job}/checkpoints", {})["request-id"]
            self.until(lambda: self.ask(request)["status"]["id"] == "COMPLETED")
            return "checkpointId" in self.ask(request)["operation"]

        self.until(completes)

    def stop(self, job, drain=True):
        """By default as if its input had ended. Gives the savepoint."""
        saved = self.folder / job
        self.until(lambda: self.is_running(job))
        self.ask(f"{job}/stop", {"drain": drain, "targetDirectory": f"file://{saved}"})
        self.until(lambda: self.ask(job)["state"] == "FINISHED")
        return next(saved.iterdir())

    def parallelism(self, job, name):
        (task,) = [task for task in self.ask(job)["vertices"] if name in task["name"]]
        return task["parallelism"]
