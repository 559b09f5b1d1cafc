"""A real Ray cluster of two nodes, which listen on loopback and have a cache each."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    # Despite its name, this keeps Ray on loopback on any system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
"""The environment of the nodes, and of whatever joins them."""


@contextmanager
def two_nodes(python=sys.executable):
    """Gives their address."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Ray's sockets need a shorter path than pytest gives.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen([python, __file__, folder], env=os.environ | PRIVATE, **pipes) as nodes,
    ):
        address = next(line.split()[-1] for line in nodes.stdout if line.startswith("ready at"))
        assert address.startswith("127.0.0.1:")
        yield address


def _run_until_input_ends(folder):
    from ray.cluster_utils import Cluster

    # Without this file, a head asks the cloud providers' metadata addresses where it runs.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ |= {"HOME": str(folder), "RAY_TMPDIR": str(folder)}
    cluster = Cluster()
    try:
        for name in ("head", "other"):
            os.environ["SHELFTALK_CACHE"] = str(folder / name)
            cluster.add_node(num_cpus=1, object_store_memory=80 * 2**20, include_dashboard=False)
        print(f"ready at {cluster.address}", flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _run_until_input_ends(Path(sys.argv[1]))
