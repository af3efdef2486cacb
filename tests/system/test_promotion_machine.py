"""Gates and rollbacks in a seeded order, with each kind of fault at each kind of write.

What the relay sees land on the server is the truth that everything else is held to.
"""

import random
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest

import comparator
from comparator.publish import promotion
from comparator.store import waits
from tests.support import RECORDED, better_by
from tests.system.relay import refusal, relay_to

pytestmark = pytest.mark.slow
FAULTS = ("refused", "reply lost", "killed before", "killed after")
# A write, by the end of its path and how many such come before it.
WRITES = {
    "gate": [
        *(("runs/create", 0), ("report.html", 0), ("log-batch", 0), ("runs/update", 0), ("log-parameter", 0)),
        *(("log-batch", 1), ("alias", 0), ("log-batch", 2), ("set-tag", 0), ("set-tag", 3), ("log-parameter", 1)),
    ],
    "rollback": [("log-parameter", 0), ("alias", 0), ("set-tag", 0), ("log-parameter", 1)],
}


@dataclass
class Fault:
    kind: str
    path: str
    skip: int
    target: object = None

    @property
    def killed(self):
        return self.target is not None and self.kind.startswith("killed")

    def __call__(self, request, pass_on):
        if self.killed:  # to the server, a dead client and one that is cut off are alike
            return refusal(503, "TEMPORARILY_UNAVAILABLE")
        if self.target is None and request.writes and request.path.endswith(self.path):
            self.target, self.skip = request if self.skip == 0 else None, self.skip - 1
        if request != self.target:
            return pass_on(request)
        if self.kind in ("reply lost", "killed after"):
            pass_on(request)
        return refusal(403, "PERMISSION_DENIED") if self.kind == "refused" else refusal(504, "DEADLINE_EXCEEDED")


class Machine:
    def __init__(self, lab, relay, command):
        self.lab, self.relay, self.command = lab, relay, command
        self.name = lab.register(lab.run(better_by(0), tags=RECORDED), champion=1)
        self.newest, self.undo_to = 1, None
        self.promoted, self.tags_may_be_stale = {}, set()

    def add_version(self, better):
        self.newest += 1
        run = self.lab.run(better_by(self.newest / 200 if better else -self.newest / 200), tags=RECORDED)
        self.lab.client.create_model_version(self.lab.name, f"runs:/{run}/model", run)
        return self.newest

    def run(self, fault, *arguments):
        """Returns the command's output, and the versions that went live, in order."""
        self.relay.serve = fault or (lambda request, pass_on: pass_on(request))
        self.relay.alias_moves.clear()
        output = self.command(*arguments, "--tracking-uri", self.relay.uri)
        assert "Internal" not in output.err
        assert fault is None or fault.target is not None
        return output, [int(version) for version in dict.fromkeys(self.relay.alias_moves)]

    def gate(self, fault=None, better=True):
        champion, version = self.lab.champion(), self.add_version(better)
        sides = f"{self.name}@champion", f"{self.name}/{version}"
        output, live = self.run(fault, "gate", *sides, "--promote", "--out", "out")
        assert live in ([], [version])
        assert live == ([version] if better else []) or fault
        if live:
            self.promoted[version], self.undo_to = champion, champion
        if fault and fault.path == "set-tag" and not fault.killed:
            self.tags_may_be_stale.add(version)
        if not (fault and fault.killed):
            written = Path("out/gate.xml").exists() and comparator.load_verdict("out").gate.passed
            assert (output.status == 0) == bool(live)
            assert ("Promoted" in output.out) == bool(live)
            assert written == bool(live)

    def rollback(self, fault=None):
        output, live = self.run(fault, "rollback", f"{self.name}@champion")
        assert live in ([], [self.undo_to])
        assert bool(live) == bool(self.undo_to) or fault
        if fault and not fault.killed:
            assert (output.status == 0) == bool(live)
        if not (fault and fault.killed):
            assert ("Rolled back" in output.out) == bool(live)
        self.undo_to = None if live else self.undo_to

    def check_what_is_stored(self):
        for run in self.lab.verdicts():
            verdict, state = comparator.load_verdict(run.info.run_id), run.data.tags["comparator.promotion"]
            version = int(verdict.candidate.model_version)
            assert run.data.tags["comparator.gate"] == verdict.gate.status
            assert state in (("promoted", "pending") if version in self.promoted else ("not promoted",))
            if version in self.promoted:
                assert verdict.gate.passed
                assert int(verdict.baseline.model_version) == self.promoted[version]
        for version in set(range(1, self.newest + 1)) - self.tags_may_be_stale:
            tags = self.lab.client.get_model_version(self.lab.name, str(version)).tags
            assert int(tags.get("comparator.champion.replaced", 0)) == self.promoted.get(version, 0)


@pytest.mark.parametrize("half", [0, 1])
def test_whatever_happens_the_alias_and_its_records_agree(remote_lab, command, monkeypatch, half):
    monkeypatch.setattr(promotion, "GRACE", 0.1)
    monkeypatch.setattr(waits, "_LAG", 0.1)
    cases = [(job, Fault(kind, *write)) for job in WRITES for write, kind in product(WRITES[job], FAULTS)]
    chance = random.Random(11)
    chance.shuffle(cases)
    with relay_to(remote_lab.uri) as relay:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", remote_lab.uri)
        machine = Machine(remote_lab, relay, command)
        machine.gate()
        for job, fault in cases[half::2]:
            if job == "rollback" and machine.undo_to is None:
                machine.gate()
            # Whatever the last fault left pending is ended first, so that this one strikes the intended write.
            assert machine.run(None, "gate", f"{machine.name}@champion", f"{machine.name}/999", "--promote")[1] == []
            getattr(machine, job)(fault)
            chance.choice([machine.rollback, machine.gate, lambda: machine.gate(better=False), lambda: None])()
        machine.gate()
        machine.check_what_is_stored()
