"""When the program knows a command to be over, and when its intent is forgotten."""

from types import SimpleNamespace

import pytest

from l0sim import Call, Intent, Intents
from l0sim.device.intents import NEVER
from l0sim.device.ordering import Node, Order

WAIT = Call("urQueueFinish", None, ("app.py", 9))


class Work:
    """An op whose execution the host saw end at that step."""

    def __init__(self, seen_at=NEVER, intent=None, ran=True):
        self.intent = intent
        self.latest = SimpleNamespace(seen=seen_at != NEVER, seen_at=seen_at) if ran else None


class Program:
    def __init__(self):
        self.order, self.missed, self.heard, self.turn = Order(), [], [], 0
        self.intents = Intents(self.order, self.missed.append)
        self.intents.on_known.append(lambda: self.heard.append(self.order.step))

    def enqueue(self, *links, **fields):
        """It takes one step, on a queue of its own unless `fields` say otherwise."""
        intent, self.turn = Intent(), self.turn + 1
        intent.among, intent.call = self.intents, Call("urEnqueue", None, ("app.py", 1))
        intent.queue, intent.in_order, intent.covers_queue = object(), False, False
        intent.began_at, intent.began_turn = self.order.advance(), self.turn - 1
        intent.turn, intent.links = self.turn, links
        vars(intent).update(fields)
        self.intents.live[intent.call] = intent
        return intent

    @property
    def live(self):
        return [*self.intents.live.values()]


@pytest.fixture
def program():
    return Program()


@pytest.mark.parametrize(("known_from", "follows"), [(2, True), (3, False)])
@pytest.mark.parametrize("forgotten", [False, True])
def test_a_command_follows_what_was_known_when_it_began(program, known_from, follows, forgotten):
    earlier = program.enqueue(known_from=known_from)
    later = program.enqueue(began_at=1 if forgotten else 2)
    program.intents.forgotten_until = 2 * forgotten
    assert later.follows(earlier) is follows


@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize("queue", ["same", "other"])
def test_of_two_calls_that_overlap_only_an_in_order_queue_takes_one_first(program, in_order, queue):
    earlier = program.enqueue(queue="same")
    later = program.enqueue(queue=queue, in_order=in_order, began_turn=0)
    assert later.follows(earlier) is (in_order and queue == "same")


@pytest.mark.parametrize("implied", [None, (WAIT, "they share a buffer")])
def test_a_link_to_a_call_that_had_not_returned_counts_only_if_implied(program, implied):
    earlier = program.enqueue()
    assert program.enqueue(earlier, began_turn=0, implied=implied).follows(earlier) is bool(implied)


def test_a_sibling_follows_the_past_of_one_that_began_no_later_with_no_other_links(program):
    left, right = program.enqueue(), program.enqueue()
    first = program.enqueue(left)
    same, wider = program.enqueue(left, began_at=first.began_at), program.enqueue(left, right)
    older = program.enqueue(left, began_at=first.began_at - 1)
    others = same, wider, program.enqueue(first), older, program.enqueue(right)
    assert [each.follows_past_of(first) for each in others] == [True, True, True, False, False]


@pytest.mark.parametrize(("count", "is_sure"), [(16, True), (17, False)])
def test_siblings_with_many_links_are_not_compared(program, count, is_sure):
    links = [program.enqueue() for _ in range(count)]
    first = program.enqueue(links[0])
    assert program.enqueue(*links).follows_past_of(first) is is_sure


def test_a_chain_is_the_shortest_and_leads_from_the_earlier_to_the_later(program):
    first, stranger = program.enqueue(), program.enqueue()
    short, long = program.enqueue(first), program.enqueue(program.enqueue(first))
    last = program.enqueue(long, short)
    assert (last.chain_from(first), last.chain_from(stranger)) == ([first, short, last], [])


@pytest.mark.parametrize(("credit", "gives_up"), [(2, False), (1, True)])
def test_a_search_may_use_its_last_credit_and_then_is_given_up(program, credit, gives_up):
    stranger = program.enqueue()
    last = program.enqueue(program.enqueue(program.enqueue()))
    program.intents.credit = credit
    assert (last.follows(stranger), program.intents.credit) == (gives_up, 0)
    why = "some races that the adapter happens to order, among much work with no wait"
    assert program.missed == [why] * gives_up


def test_the_horizon_is_the_oldest_of_now_the_unplaced_and_the_held_back(program):
    intents, order = program.intents, program.order
    order.step = 9
    intents.held_back[Work()] = None
    assert intents.horizon == 9
    order.unplaced.extend(Node([], None, step, step) for step in (7, 8))
    assert intents.horizon == 7
    intents.held_back = {Work(intent=program.enqueue(began_at=step)): None for step in (4, 5)}
    assert intents.horizon == 4


def test_a_wait_takes_a_step_and_tells_of_all_that_its_commands_follow_once(program):
    first, loosened, other = program.enqueue(), program.enqueue(known_from=1), program.enqueue()
    last = program.enqueue(first, loosened)
    program.intents.tell([last], WAIT)
    program.intents.tell([last], other.call)
    assert [(each.due, each.known_from) for each in (first, loosened, last, other)] == [
        ((5, WAIT), 5),
        ((5, WAIT), 1),
        ((5, WAIT), 5),
        (None, NEVER),
    ]
    assert (program.heard, program.live, program.intents.forgotten_until) == ([5, 6], [other], 6)


@pytest.mark.parametrize("untold", [None, "unplaced", "held back"])
def test_a_wait_forgets_nothing_while_some_work_has_yet_to_tell_its_accesses(program, untold):
    first = program.enqueue()
    last = program.enqueue(first, ops=(ops := [Work(1)]))
    if untold == "unplaced":
        program.order.unplaced.append(Node([], None, 1, 1))
    elif untold:
        program.intents.held_back[Work()] = None
    program.intents.tell([last], WAIT)
    left = last.links, last.ops, program.live, program.intents.forgotten_until
    assert left == (((first,), ops, [first, last], 0) if untold else ((), (), [], 3))


@pytest.mark.parametrize("ran", [False, True])
def test_a_wait_keeps_an_intent_whose_work_the_host_has_not_seen_end(program, ran):
    intent = program.enqueue(ops=(ops := [Work(1), Work(ran=ran)]))
    program.intents.tell([intent], WAIT)
    assert (intent.ops, program.live, program.heard) == (ops, [intent], [2])


def test_to_loosen_some_makes_them_and_their_past_known_from_now(program):
    first, known, other = program.enqueue(), program.enqueue(known_from=2), program.enqueue()
    program.intents.loosen([last := program.enqueue(first, known)])
    assert [each.known_from for each in (first, known, last, other)] == [4, 2, 4, NEVER]
    assert (last.is_known, other.is_known, last.due, program.heard) == (True, False, None, [4])


def test_a_wait_that_the_program_did_not_ask_for_loosens_all_that_began_since_the_last(program):
    early = program.enqueue(began_at=0)
    program.order.on_unasked_wait()
    late = [program.enqueue(began_at=1), program.enqueue()]
    program.order.on_unasked_wait()
    assert [each.known_from for each in (early, *late)] == [1, 3, 3]


def test_unbinding_loosens_all_and_is_reported_once(program):
    intent = program.enqueue()
    assert program.intents.bind is True
    program.intents.unbind("a native handle was taken")
    program.intents.unbind("again")
    assert (program.intents.bind, intent.known_from) == (False, 1)
    assert program.missed == [
        "races that the adapter happens to order, once a native handle was taken"
    ]


@pytest.mark.parametrize(
    ("fields", "stays"),
    [
        ({}, False),
        ({"known_from": 6}, True),
        ({"ops": [Work(5), Work(6)]}, True),
        ({"ops": [Work(ran=False)]}, True),
        ({"turn": NEVER}, True),
    ],
    ids=["over", "known later", "seen later", "never run", "in its call"],
)
def test_a_sweep_forgets_only_what_was_over_and_known_by_the_horizon(program, fields, stays):
    intent = program.enqueue(**{"known_from": 5, "ops": [Work(5)]} | fields)
    program.enqueue(known_from=5)
    program.order.step = 5
    program.intents.sweep()
    assert (program.live, program.intents.forgotten_until) == ([intent] * stays, 5)
    assert (intent.ops == ()) == (fields in ({}, {"known_from": 6}))


@pytest.mark.parametrize("due", [None, (5, WAIT), (6, WAIT)])
def test_a_sweep_keeps_links_to_the_living_until_the_program_was_told(program, due):
    gone, alive = program.enqueue(known_from=1), program.enqueue()
    last = program.enqueue(gone, alive, due=due, known_from=1)
    program.order.step = 5
    program.intents.sweep()
    expected = ((), [alive]) if due == (5, WAIT) else ([alive], [alive, last])
    assert (last.links, program.live) == expected


def test_a_sweep_gives_credit_only_for_new_intents_and_waits_for_twice_as_many(program):
    intents, gains = program.intents, []
    spare = intents.limit
    for count in (1, 0, 3):
        for _ in range(count):
            program.enqueue()
        before = intents.credit
        intents.sweep()
        gains.append(intents.credit - before)
    assert gains[0] > 0
    assert (gains[1:], intents.limit) == ([0, 3 * gains[0]], 2 * 4 + spare)


def cost_of(program, later, earlier, follows=True):
    """Return how many links it takes to find that out."""
    credit = program.intents.credit
    assert later.follows(earlier) is follows
    return credit - program.intents.credit


def test_an_answer_is_searched_for_once_and_serves_those_that_follow(program):
    left, right = program.enqueue(), program.enqueue()
    last = program.enqueue(program.enqueue(program.enqueue(left, right)))
    assert [cost_of(program, last, each) for each in (left, left, right)] == [4, 0, 0]
    heir = program.enqueue(last)
    assert [cost_of(program, heir, each) for each in (left, left, right)] == [1, 0, 0]


def test_a_command_that_covers_its_queue_answers_for_all_that_the_queue_had(program):
    first, second = (program.enqueue(queue="one") for _ in range(2))
    barrier = program.enqueue(first, second, queue="one", covers_queue=True)
    after = program.enqueue(queue="one")
    last = program.enqueue(barrier)
    assert [cost_of(program, last, each) for each in (second, first)] == [1, 0]
    assert cost_of(program, last, after, follows=False) == 1


def test_a_search_visits_each_command_once_and_none_from_before_the_one_it_seeks(program):
    old = program.enqueue(program.enqueue())
    stranger, top = program.enqueue(), program.enqueue(old)
    last = program.enqueue(program.enqueue(top), program.enqueue(top))
    assert cost_of(program, last, stranger, follows=False) == 5


def test_a_new_intent_claims_nothing():
    intent = Intent()
    claims = intent.is_batched, intent.has_buffers, intent.declares_reads, intent.declares_writes
    assert (claims, intent.is_known, intent.implied) == ((False,) * 4, False, None)
