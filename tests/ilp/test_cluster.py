"""A real scheduler and real workers on loopback."""

import json
import logging
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import kanlp
from kanlp import KanlpError
from kanlp.ilp import cluster as module
from tests import worlds

DASK = Path(sys.executable).with_name("dask")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its address, the workers' processes, and the scheduler's."""
    folder = tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*words):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            process = subprocess.Popen([DASK, *words, *local], cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        workers = [start("worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, scheduler


@pytest.mark.parametrize("settings", [{}, {"max_rules": 6}])
def test_the_program_equals_the_local_one_and_the_facts_are_gone_afterwards(cluster, noisy_facts, settings):
    facts, (address, *_) = worlds.atoms(**noisy_facts), cluster
    with Client(address, set_as_default=False) as client:
        holders = []

        def watch(name, share):
            plugins = client.run(lambda dask_worker: {n: id(p) for n, p in dask_worker.plugins.items() if "kanlp" in n})
            holders.append(plugins)

        program = kanlp.learn(facts, scheduler=address, progress=watch, **settings)
        assert all(len(own) == 1 for own in holders[0].values())
        assert all(later == holders[0] for later in holders)  # One copy on each worker served all rounds.
        watch("", 1)
        assert not any(holders[-1].values())
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert program.text == kanlp.learn(facts, **settings).text
    assert program.summary.settings["scheduler"] is None


def test_a_worker_may_be_killed_midway(cluster, noisy_facts):
    facts, (address, workers, _), seen = worlds.atoms(**noisy_facts), cluster, []

    def kill(name, share):
        if name.startswith("constants"):
            seen.append(share)
            if len(seen) == 2:  # The round's first result is in, and the others are under way.
                workers[0].kill()

    assert kanlp.learn(facts, scheduler=address, progress=kill).text == kanlp.learn(facts).text
    assert workers[0].poll() is not None


def test_a_cluster_without_workers_is_named(cluster, noisy_facts, monkeypatch):
    address, workers, _ = cluster
    monkeypatch.setattr(module, "DESERTED", 0.5)

    def kill(name, share):
        for worker in workers:
            worker.kill()

    with pytest.raises(KanlpError, match="was lost: it has had no worker"):
        kanlp.learn(worlds.atoms(**noisy_facts), scheduler=address, progress=kill)
    with pytest.raises(KanlpError, match="has no worker"):
        kanlp.learn(worlds.atoms(**noisy_facts), scheduler=address)


def test_a_lost_scheduler_gives_one_error_and_no_log(cluster, noisy_facts, monkeypatch, caplog):
    address, _, scheduler = cluster
    monkeypatch.setattr(module, "CONNECTING", 1)
    monkeypatch.setattr(module.Cluster, "check_workers", lambda *_: None)  # They may be gone.
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    with pytest.raises(KanlpError, match="was lost"):
        kanlp.learn(worlds.atoms(**noisy_facts), scheduler=address, progress=lambda name, share: scheduler.kill())
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_a_bad_address_is_named(cli, examples):
    result = cli("learn", examples / "family.pl", "--scheduler", "nonsense://", "-o", "m", status=2)
    assert "No Dask scheduler answers at 'nonsense://'" in result.stderr
