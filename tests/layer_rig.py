"""A stand-in for the layers above the driver: their calls, stacks, intents and rulings."""

from ze_rig import SIZE, Rig

from l0sim import Call, Intent, KernelCode, Location
from l0sim.checks.arbiter import Ruling
from l0sim.core.places import Stack

FILL = "urEnqueueUSMFill"


class Frames(Stack):
    """A stack that leads from a line of the user's through the libraries that it names."""

    frames, source, adapter_source, ends_in_the_program = (), None, None, False
    through_sycl = through_dpnp = through_onemkl = False

    def __init__(self, source, *libraries, frames=(), ends_in_the_program=False):
        self.source, self.frames, self.ends_in_the_program = source, frames, ends_in_the_program
        for library in libraries:
            setattr(self, f"through_{library}", True)

    def __str__(self):
        return str(self.source or "app+0x10")


def ur(line):
    return "app.c", line


def sycl(line):
    return Frames(Location("app.cpp", line), "sycl")


def dpctl(line, *libraries):
    return Frames(Location("app.py", line), "sycl", *libraries)


class KernelLine:
    """Byte n is touched at line 100 + n."""

    def __init__(self, base=None, host_may_join=False):
        self.base, self.host_may_join = base, host_may_join

    def line_at(self, offset):
        return Location("kernel.cpp", 100 + offset)


class Layer(Rig):
    """It blames the adapter if the program asked for the order, and else the program."""

    def __init__(self, schedule="lazy", **options):
        super().__init__(schedule, **options)
        self.arbiter, self.intent, self.turns, self.rulings = self.machine.arbiter, None, 0, 0
        self.own_work = []
        """The calls whose commands the program did not ask for."""
        self.arbiter.promises = self
        self.machine.hooks.appended.append(lambda op: setattr(op, "intent", self.intent))

    def between(self, earlier, later, step):
        self.rulings += 1
        theirs = earlier.asked
        if theirs is None:
            is_asked = False
        elif isinstance(later, Call):
            is_asked = theirs.known_from <= step
        else:
            is_asked = later.asked is not None and theirs in later.asked.links
        return Ruling("adapter", ("It was asked for.",)) if is_asked else Ruling("program")

    def is_asked_for(self, command):
        return command.call not in self.own_work

    def at(self, where, function=FILL, queue=None):
        """Begin a call that has no intent."""
        call = self.host.current_thread.call = Call(function, queue, where)
        self.intent = None
        return call

    def ask(self, where, function=FILL, queue=None, after=(), **facts):
        """Begin a call for a command that is to follow only the intents `after`."""
        intent = Intent()
        intent.among, intent.call = self.arbiter.intents, self.at(where, function, queue)
        intent.queue, intent.links = queue, after
        intent.in_order = intent.covers_queue = False
        intent.began_at, intent.began_turn = self.arbiter.order.step, self.turns
        intent.turn = self.turns = self.turns + 1
        vars(intent).update(facts)
        self.intent = intent
        return intent

    def tell(self, intent):
        """Tell the program that it is over, with no wait for the device."""
        self.arbiter.intents.tell([intent], self.at(ur(0), "urEventWait"))

    def usm(self, where, slab=None):
        """Return a block of the program's, which is not at the start of its allocation."""
        call = self.at(where, "urUSMSharedAlloc")
        pointer = (slab or self.buffer(1024)) + SIZE
        pointer.hand_out(SIZE, call, self.arbiter.order.advance(), horizon=0)
        return pointer

    def free(self, pointer):
        call = self.at(ur(0), "urUSMFree")
        self.machine.blocks.take_back(pointer, pointer.block, call, lambda _: True)

    def work(self, *accesses, commands=None, name="work"):
        self.launch(commands or self.immediate(), KernelCode(name, touches=lambda: accesses))

    def run_recorded(self, recorded, where, **facts):
        intent = self.ask(where, "urEnqueueCommandBufferExp", **facts)
        for op in recorded.ops:
            op.intent = intent
        self.submit(recorded)

    def races(self):
        """Let all work end, and return the races."""
        self.ze.device_synchronize(self.device)
        return [finding for finding in self.findings if finding.rule == "ZE-MEM-RACE"]

    def race(self):
        [finding] = self.races()
        return finding
