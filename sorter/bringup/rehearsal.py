"""The simulator in the place of the devices, and simulated hands in the place of a person's."""

import math

import numpy as np

from sim.cocoons import Population
from sorter.control.references import Prompt
from sorter.settings import Settings
from sorter.simulation.attendant import press_start
from sorter.simulation.bench import Bench
from sorter.simulation.referee import Referee


class Rehearsal:
    def __init__(self, settings: Settings, seed: int | None = 0) -> None:
        cocoons, world = np.random.default_rng(seed).spawn(2)
        self.population = Population(cocoons)
        self.bench = Bench(settings, self.population.draw, math.inf, world)
        self.world, self.wires = self.bench.world, self.bench.wires()
        self._referee = Referee(self.world)

    def answer(self, prompt: Prompt) -> None:
        self.world.timeline.after(1.0, lambda: press_start(self.world, self._referee, prompt))
