"""Random histories in a real repository, against a model: nothing grows unwaived, and every state can be repaired."""

import random
import shutil

import pytest

from pytest_output_economy import measure
from pytest_output_economy.gate.entry import entry_of
from pytest_output_economy.gate.project import decide, load_inputs
from pytest_output_economy.gate.run import Record, Run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.gate.waiver_plan import carry_out, plan_waivers
from pytest_output_economy.settings import load

NAMES = ("a", "b")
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
        self.on_main, self.waived = self.sizes(), {}

    def sizes(self):
        return {name: len(self.project.read(f"{name}.txt")) for name in NAMES}

    def run(self):
        return Run(tuple(Record(name, entry_of(measure("x" * size))) for name, size in self.sizes().items()))

    def verdict(self, mode, env=None):
        return decide(load_inputs(self.settings, env or {}, mode), self.run(), mode)

    def is_allowed(self):
        return all(size <= self.on_main[name] or size == self.waived.get(name) for name, size in self.sizes().items())

    def resize(self):
        self.project.write(f"{self.random.choice(NAMES)}.txt", "x" * self.random.choice(SIZES))

    def update(self):
        assert self.verdict(Mode.UPDATE).passed == self.is_allowed()

    def waive(self):
        inputs = load_inputs(self.settings, {}, Mode.UPDATE)
        carry_out(plan_waivers(inputs, self.run(), ["*"], "Meant.", losses=False, renamed_to=None), self.settings)
        for name, size in self.sizes().items():
            if size > self.on_main[name]:
                self.waived[name] = size
            elif size < self.on_main[name]:
                self.waived.pop(name, None)

    def forge(self):
        """Write the run's own figures over the baseline."""
        shutil.rmtree(self.project.root / "baselines", ignore_errors=True)
        self.update()

    def merge(self):
        self.waive()
        assert self.verdict(Mode.UPDATE).passed
        assert self.verdict(Mode.CHECK).passed
        self.merges.append(self.project.merge_into())
        # However many of the merges one push holds, it passes.
        before = self.project.git("rev-parse", f"{self.random.choice(self.merges)}^")
        push = {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before}
        assert self.verdict(Mode.CHECK, push).passed
        self.start_branch()

    def revert(self):
        if self.merges:
            self.project.git("reset", "--hard", "--quiet")
            self.project.git("clean", "-dfq")
            self.project.git("revert", "--no-commit", "-m", "1", self.merges[-1])
            self.waived = {}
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
            assert all(size <= self.on_main[name] or size == waived.get(name) for name, size in mine.items())
        self.merge()


@pytest.mark.parametrize("seed", range(8))
def test_no_growth_passes_unwaived_and_waive_plus_update_repairs_everything(project, seed):
    history = History(project, seed)
    steps = [history.resize] * 5 + [history.update, history.merge] * 2
    steps += [history.waive, history.forge, history.revert, history.catch_up]
    for _ in range(30):
        history.random.choice(steps)()
    history.merge()
