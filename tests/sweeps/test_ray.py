"""Sweeps on a real cluster."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from ray_nodes import PRIVATE, two_nodes


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as address:
        yield address


def sweep(*arguments, **variables):
    command = [sys.executable, "-m", "shelftalk", "sweep", "--json", *arguments]
    environment = os.environ | PRIVATE | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def results(folder):
    return {str(one.relative_to(folder)): one.read_bytes() for one in folder.glob("shop/*/*.jsonl")}


def test_a_cluster_gives_what_this_machine_gives(cluster, plan, diarist, starts):
    # Neither of these ends before the other has started, so they need both nodes.
    meeting = f"{diarist}salt = [1, 2]\nwaits_for = 2"
    plan(f'{meeting}\n[[grid]]\nmethod = "ease"\nseed = [0, 1]')

    remote = sweep("plan.toml", "--out", "remote", "--ray", cluster)

    assert remote.returncode == 0, remote.stderr
    assert starts() == {"1-0": 1, "2-0": 1}
    caches = {Path(entry.read_text()).name for entry in Path("diary").glob("*/*")}
    assert caches == {"head", "other"}
    local = sweep("plan.toml", "--out", "local")
    assert json.loads(remote.stdout) == json.loads(local.stdout)
    assert results(Path("remote")) == results(Path("local")) != {}


def test_a_lost_ray_worker_is_replaced_and_a_trial_that_fits_no_node_fails_alone(
    cluster, plan, diarist, starts
):
    plan(f"{diarist}deaths = 1\nkills_parent = true\n[[grid]]\nmethod = 'random'\ncpus = 64")

    done = sweep("plan.toml", "--out", "out", "--ray", cluster)

    assert done.returncode == 1
    assert starts() == {"0-0": 2} and len(json.loads(done.stdout)) == 1
    assert "worker or node was lost" in done.stderr
    assert "No node of the cluster has 64 CPUs" in done.stderr


def test_a_wrong_token_is_named(cluster, plan):
    grid = plan('method = "random"')
    done = sweep(grid, "--out", "out", "--ray", cluster, RAY_AUTH_TOKEN="stale")
    assert done.returncode == 2 and "RAY_AUTH_TOKEN" in done.stderr.splitlines()[-1]


def test_an_address_without_a_cluster_is_refused_at_once(plan):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        done = sweep(plan('method = "random"'), "--out", "out", "--ray", address)
    assert done.returncode == 2 and "Cannot join a Ray cluster" in done.stderr
