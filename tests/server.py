"""The real `pharmabot` command in a scratch home, for tests and benchmarks of the whole product."""

import csv
import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from functools import cache

COMMAND = [sys.executable, "-m", "pharmacy.project"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120, pause=0.2):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(pause)
    return result


class Home:
    def __init__(self, path, **variables):
        inherited = {"PATH", "SYSTEMROOT", "TMPDIR"} & set(os.environ)
        self.path = path
        self.env = {name: os.environ[name] for name in inherited}
        self.env |= {"PHARMABOT_HOME": str(path), **variables}

    def migrated(self):
        """With the database and keys of one real `migrate`, which takes seconds."""
        shutil.copytree(_migrated_home().name, self.path, dirs_exist_ok=True)
        return self

    def run(self, *words, stdin="", check=True):
        done = subprocess.run(
            [*COMMAND, *map(str, words)],
            input=stdin,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
        )
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Run code with Django set up and every model imported; returns what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def export(self, kind):
        return list(csv.DictReader(io.StringIO(self.run("export", kind).stdout.lstrip("\ufeff"))))

    def start(self, *words, **options):
        return subprocess.Popen([*COMMAND, *map(str, words)], env=self.env, **options)

    @contextmanager
    def serving(self, port=None):
        """Yields the address of `pharmabot serve` once it is healthy."""
        port = port or free_port()
        self.server = self.start("serve", "--port", port)
        try:
            wait_until(lambda: self.server.poll() is not None or _healthy(port))
            assert self.server.poll() is None, "the server did not start"
            yield f"http://127.0.0.1:{port}"
        finally:
            self.server.terminate()
            self.server.wait()


@cache
def _migrated_home():
    folder = tempfile.TemporaryDirectory(prefix="pharmabot-test-")
    Home(folder.name).run("migrate")
    return folder


def _healthy(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), opener.open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False
