"""Searches of the order that a program asked for: right against a plain closure, and linear."""

import random

import pytest

from l0sim import Call, Intent, Intents
from l0sim.device.ordering import Order


class Program:
    """Queues with an even number are in order."""

    def __init__(self):
        self.missed = []
        self.intents = Intents(Order(), self.missed.append)
        self.frontiers, self.all = {}, []

    def enqueue(self, queue, links=(), covers_queue=False):
        intent, frontier = Intent(), self.frontiers.setdefault(queue, [])
        intent.among, intent.call, intent.queue = self.intents, Call("ur", None, ("", 0)), queue
        intent.in_order = queue % 2 == 0
        intent.covers_queue = covers_queue or intent.in_order
        intent.began_at, intent.began_turn, intent.turn = 0, len(self.all), len(self.all) + 1
        intent.links = [*links, *(frontier if intent.covers_queue else ())]
        frontier[:] = () if intent.covers_queue else frontier
        frontier.append(intent)
        self.all.append(intent)
        return intent


@pytest.mark.parametrize("seed", range(30))
def test_each_answer_agrees_with_the_closure_whatever_was_asked_before(seed):
    rng, program, past = random.Random(seed), Program(), {}
    for _ in range(60):
        links = rng.sample(program.all, min(len(program.all), rng.choice([0, 0, 1, 1, 3])))
        intent = program.enqueue(rng.choice([0, 1, 1, 3, 3, 2]), links, rng.random() < 0.05)
        past[intent] = {each for link in intent.links for each in (link, *past[link])}
        for _ in range(20 * (len(past) > 1)):
            earlier, later = sorted(rng.sample(program.all, 2), key=lambda each: each.turn)
            assert later.follows(earlier) == (earlier in past[later])
            assert bool(later.chain_from(earlier)) == (earlier in past[later])
    assert program.missed == []


@pytest.mark.parametrize("chained", [False, True], ids=["side by side", "in a chain"])
@pytest.mark.parametrize("readers_queue", [2, 3])
@pytest.mark.parametrize("writers_queue", [0, 1])
def test_many_readers_of_many_writers_cost_few_links_each(writers_queue, readers_queue, chained):
    program, count = Program(), 500
    credit = program.intents.credit
    writers = [program.enqueue(writers_queue) for _ in range(count)]
    last = program.enqueue(5, writers if writers_queue else writers[-1:])
    for writer in writers:
        reader = program.enqueue(readers_queue, [last])
        assert reader.follows(writer)
        last = reader if chained else last
    assert credit - program.intents.credit < 8 * count


def test_a_search_that_costs_too_much_is_given_up_and_the_report_says_so():
    program = Program()
    unrelated = program.enqueue(0)
    last = [program.enqueue(2) for _ in range(10)][-1]
    assert not last.follows(unrelated)
    program.intents.credit = 5
    assert (last.follows(unrelated), len(program.missed)) == (True, 1)
