import queue
import select
import subprocess
import threading
from contextlib import contextmanager

import yaml
from click.testing import CliRunner

from cli.main import main
from tests.support.harness import ENVIRONMENT, MINIPLANE, PATIENCE, run

# With these flags, `up` starts only the API server.
ALONE = ("--nodes", 0, "--without", "controllers", "--without", "scheduler")


def invoke(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def cli(cluster, line, *more, **options):
    """The words of `line`, then `more`, run in this process against the cluster."""
    return invoke("--server", cluster.url, *line.split(), *more, **options)


def applied(cluster, *manifests, status=0):
    return cli(cluster, "apply -f -", stdin=yaml.safe_dump_all(manifests), status=status)


def words(result):
    return [line.split() for line in result.stdout.splitlines()]


@contextmanager
def running(*arguments):
    """A command in its own process, and a function that reads its output up to some text."""
    command = [*MINIPLANE, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, text=True, env=ENVIRONMENT, **pipes)
    lines = queue.SimpleQueue()

    def pump():
        with process.stdout:
            for line in process.stdout:
                lines.put(line)
        lines.put(None)

    def read_until(text):
        """With None, to the end."""
        seen = ""
        while (line := lines.get(timeout=PATIENCE)) is not None:
            seen += line
            if text and text in line:
                return seen
        assert text is None, f"it ended without printing {text!r}:\n{seen}"
        return seen

    threading.Thread(target=pump, daemon=True).start()
    try:
        yield process, read_until
    finally:
        process.terminate()
        process.wait(PATIENCE)


def command_line(pid):
    """Empty for a process that has ended, even if nobody has collected it yet."""
    line = run(["ps", "-ww", "-o", "stat=,args=", "-p", pid], check=False).stdout.strip()
    return "" if line.startswith("Z") else line


def wait_until_ended(pids):
    for _ in range(PATIENCE * 20):
        if not any(map(command_line, pids)):
            return
        select.select([], [], [], 0.05)  # there is no portable way to wait for a stranger's child
    raise AssertionError([command_line(pid) for pid in pids])
