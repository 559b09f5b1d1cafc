"""Runs two Ray nodes with a cache each, prints their address, and stops when its input ends."""

import os
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

folder = Path(sys.argv[1])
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
