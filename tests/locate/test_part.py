import numpy as np
import pytest

from tincry.locate.layout import Layout
from tincry.locate.travel.model import in_three
from tincry.locate.travel.outline import Outline
from tincry.locate.travel.part import Part
from tincry.locate.travel.speed import SpeedLaw


@pytest.fixture(scope="module")
def part():
    """A jagged star with a square hole."""
    star = np.exp(2j * np.pi * np.arange(14) / 14) * np.random.default_rng(0).uniform(0.4, 1, 14)
    return Part([np.c_[star.real, star.imag], 0.1 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])])


def plainly_seen(part, places, others):
    """Two stretches cross if each has the ends of the other on its two sides."""

    def parts(start, end, one, other):
        return (((one - start) * np.conj(end - start)).imag > 0) != (((other - start) * np.conj(end - start)).imag > 0)

    here, there = (places[:, :2] @ [1, 1j])[:, None, None], (others[:, :2] @ [1, 1j])[:, None]
    starts, ends = part.edges[:, :2] @ [1, 1j], part.edges[:, 2:] @ [1, 1j]
    return ~(parts(here, there, starts, ends) & parts(starts, ends, here, there)).any(axis=2)


def test_sight_is_as_if_every_edge_were_tried(part):
    places = np.random.default_rng(1).uniform(-1, 1, (500, 2))
    others = np.vstack([part.corners[:, :2], part.within(places[:30])])
    seen = part.sees(places, others)
    assert 0.1 < seen.mean() < 0.9
    np.testing.assert_array_equal(seen, plainly_seen(part, places, others))


def test_a_time_is_the_least_by_way_of_any_stop_in_sight(part):
    layout = Layout(np.arange(2), np.array([(0.3, 0.02), (-0.2, -0.2)]), np.zeros(3), np.eye(3)[:2])
    model = Outline(layout, SpeedLaw.of([5000, 3000]), part)
    nodes = part.mesh.nodes[::97]
    places = in_three(nodes[part.holds(nodes)])
    legs = np.where(plainly_seen(part, places, model.stops), model.law.between(places, model.stops)[0], np.inf)
    np.testing.assert_allclose(model.travel(places).times_s, (legs[:, None] + model.from_sensors).min(axis=2))
