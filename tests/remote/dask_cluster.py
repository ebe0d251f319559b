"""A real scheduler and workers on loopback, started as the manual starts them."""

import json
import os
import subprocess
import sys
import time

import psutil

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition, what):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def alive(processes):
    found = []
    for process in processes:
        try:
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
        except psutil.NoSuchProcess:
            pass
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.temp = folder / "temp"
        self.temp.mkdir()
        place = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", place)
        until(lambda: place.exists() and place.read_text().rstrip().endswith("\n}"), "the scheduler")
        self.address = json.loads(place.read_text())["address"]

    def _start(self, role, *arguments, cwd=None, env=None):
        with open(self.folder / f"{role}-{len(self.processes)}.log", "wb") as log:
            process = psutil.Popen(
                [sys.executable, "-P", "-m", "dask", role, *LOOPBACK, *map(str, arguments)],
                cwd=cwd or self.folder,
                env=os.environ | {"TMPDIR": str(self.temp)} | (env or {}),
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        process.log = self.folder / f"{role}-{len(self.processes)}.log"
        self.processes.append(process)
        return process

    def add_worker(self, **options):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", **options)

    def joined(self, *workers):
        until(lambda: all("Registered to" in worker.log.read_text() for worker in workers), "the workers")

    def leftovers(self):
        return list(self.temp.glob("pokergrade-*"))

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                process.kill()
                process.wait()
