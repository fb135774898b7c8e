"""Random histories in a real repository, against a model: nothing grows unwaived, and every state can be repaired."""

import random
import shutil

import pytest

from pytest_output_economy import measure
from pytest_output_economy.gate.entry import entry_of
from pytest_output_economy.gate.project import decide, load_inputs
from pytest_output_economy.gate.run import Record, Run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.gate.waiver_files import parse_waivers
from pytest_output_economy.gate.waiver_plan import carry_out, plan_waivers
from pytest_output_economy.settings import load
from tests.outputs import tool

# Two surfaces of text, and two tools that are the parts of a third.
TEXTS, TOOLS = ("a", "b"), ("c", "d")
NAMES = TEXTS + TOOLS
SIZES = (10, 20, 30, 40)  # Few, so that old figures come round again and old waivers get their chance.


class History:
    """The model knows only the sizes on main, and which waivers were written since the branch left it."""

    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.settings = load(project.root)
        self.branches = 0
        self.merges = []
        for name in NAMES:
            project.write(f"{name}.txt", "x" * 20)
        assert self.verdict(Mode.UPDATE).passed
        project.commit()
        self.start_branch()

    def start_branch(self):
        self.branches += 1
        self.project.branch(f"change-{self.branches}")
        self.on_main, self.waived, self.last_waived = self.sizes(), set(), None

    def sizes(self):
        return {name: len(self.project.read(f"{name}.txt")) for name in NAMES}

    def run(self):
        sizes = self.sizes()
        outputs = {name: "x" * sizes[name] for name in TEXTS}
        outputs["tools"] = [tool(name, "x" * sizes[name]) for name in TOOLS]
        return Run(tuple(Record(name, entry_of(measure(value))) for name, value in outputs.items()))

    def verdict(self, mode, env=None, base=None):
        return decide(load_inputs(self.settings, env or {}, mode, base), self.run(), mode)

    def unwaived(self, waived):
        """Return the surfaces whose growth takes a waiver, and is not among the sizes that were `waived`."""
        growth = {name: size - self.on_main[name] for name, size in self.sizes().items()}
        left = {name: rise for name, rise in growth.items() if rise <= 0 or (name, self.sizes()[name]) not in waived}
        surfaces = [name for name in TEXTS if left.get(name, 0) > 0]
        return [*surfaces, "tools"] if sum(left.get(name, 0) for name in TOOLS) > 0 else surfaces

    def resize(self):
        self.project.write(f"{self.random.choice(NAMES)}.txt", "x" * self.random.choice(SIZES))

    def update(self):
        if self.verdict(Mode.UPDATE).passed:
            assert self.unwaived(self.waived) == []
        else:
            assert self.unwaived(set()) != []
            assert self.sizes() != self.last_waived

    def waive(self, base=None):
        inputs = load_inputs(self.settings, {}, Mode.UPDATE, base)
        carry_out(plan_waivers(inputs, self.run(), ["*"], "Meant.", losses=False, renamed_to=None), self.settings)
        self.last_waived = self.sizes()
        self.waived |= self.last_waived.items()

    def forge(self):
        """Write the run's own figures over the baseline."""
        shutil.rmtree(self.project.root / "baselines", ignore_errors=True)
        self.update()

    def merge(self):
        self.waive()
        assert self.verdict(Mode.UPDATE).passed
        assert self.verdict(Mode.CHECK).passed
        self.land()
        self.start_branch()

    def land(self):
        self.merges.append(self.project.merge_into())
        # However many of the merges one push holds, it passes.
        before = self.project.git("rev-parse", f"{self.random.choice(self.merges)}^")
        push = {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before}
        assert self.verdict(Mode.CHECK, push).passed

    def revert(self):
        if self.merges:
            self.project.git("reset", "--hard", "--quiet", "main")
            self.project.git("clean", "-dfq")
            self.project.git("revert", "--no-commit", "-m", "1", self.merges[-1])
            self.waived, self.last_waived = set(), None
            # Reverting a revert brings back a waiver that main no longer has, so it is unspent.
            for path in self.project.git("diff", "--name-only", "--diff-filter=A", "main", "--", "waivers").split():
                for waiver in parse_waivers(self.project.read(path), path, path):
                    spans = waiver.parts or {waiver.surface: waiver.spans["bytes"]}
                    self.waived |= {(name, self.sizes()[name]) for name in spans}
            self.update()
            self.merge()

    def catch_up(self):
        """Main shrinks or grows a surface too, and the branch merges it in, conflicts and all."""
        self.project.commit()
        branch, mine, waived = self.project.git("branch", "--show-current"), self.sizes(), self.waived
        self.project.switch("main")
        self.start_branch()
        self.resize()
        self.merge()
        self.project.switch(branch)
        self.project.git("merge", "--no-commit", "--no-ff", "main", check=False)
        for name, size in mine.items():
            self.project.write(f"{name}.txt", "x" * size)
        if self.verdict(Mode.UPDATE).passed:
            assert self.unwaived(waived) == []
        self.merge()

    def stack(self):
        """A second branch builds on this one and is waived against it. Each then merges as it is."""
        self.waive()
        assert self.verdict(Mode.UPDATE).passed
        self.project.commit()
        lower = self.project.git("branch", "--show-current")
        self.start_branch()
        upper = self.project.git("branch", "--show-current")
        self.resize()
        self.resize()
        self.waive(base=lower)
        assert self.verdict(Mode.UPDATE, base=lower).passed
        self.project.commit()
        assert self.project.git("diff", "--name-only", "--diff-filter=DM", lower, "--", "waivers") == ""
        for branch in (lower, upper):
            self.project.switch(branch)
            assert self.verdict(Mode.CHECK).passed
            self.land()
        self.start_branch()


@pytest.mark.parametrize("seed", range(8))
def test_no_growth_passes_unwaived_and_waive_plus_update_repairs_everything(project, seed):
    history = History(project, seed)
    steps = [history.resize] * 5 + [history.update, history.merge] * 2
    steps += [history.waive, history.forge, history.revert, history.catch_up, history.stack, project.commit]
    for _ in range(24):
        history.random.choice(steps)()
    history.merge()
