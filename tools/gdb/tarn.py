"""gdb support for tarn: printers for pools, tasks and results, and the command tarn-awaits.

Load it with `source tools/gdb/tarn.py`. It only reads memory, so it works on a core file too.
Pools and pooled tasks need the library's debug information.
"""

import collections
import os

import gdb
import gdb.printing

# Mirrors of the library's constants, most of which leave no debug information.
ERRORS = ("CANCELLED", "TIMED_OUT", "STALE", "BUSY", "PENDING", "CLOSED", "INVALID", "NO_MEMORY")
FIRST_ERROR = -0x7A0001
UNFINISHED = 1 << 63
SLOT_LIMIT, FIRST_SLOT = 1 << 25, 8
STAGE, FINISHED, CANCEL_ASKED, WAITER_SHIFT = 7, 4, 8, 7
FRAME_PARKED, FRAME_RUNNING, POINTS_PER_LINE = 4, 32, 4096
FIRST_PHASE = 2
DEEPEST_INDENT = 40


def text(pointer):
    """A C string, with nothing left in it that a terminal would act on."""
    raw = pointer.string("utf-8", "backslashreplace")
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in raw)


def signed(word, bits):
    word &= (1 << bits) - 1
    return word - (word >> (bits - 1) << bits)


def pointer_to(name, address):
    return address.cast(gdb.lookup_type(name).pointer())


def outcome(error, value):
    if not error:
        return f"ok {value}" if abs(value) < 1 << 32 else f"ok {value % (1 << 64):#x}"
    if 0 <= FIRST_ERROR - error < len(ERRORS):
        return f"failed with TARN_{ERRORS[FIRST_ERROR - error]}"
    return f"failed with {error}" + (f" ({os.strerror(error)})" if error > 0 else "")


def show_result(result):
    return outcome(int(result["error"]), int(result["value"]["i"]))


def clock_name(clock):
    return ("poll", "tick")[clock] if clock < FIRST_PHASE else f"run of phase {clock - FIRST_PHASE}"


def slot_at(index, chunks=None):
    chunks = gdb.parse_and_eval("tarn_impl_slot_chunks") if chunks is None else chunks
    per_chunk = SLOT_LIMIT * chunks[0].type.sizeof // chunks.type.sizeof
    chunk = chunks[index // per_chunk]
    return chunk[index % per_chunk] if chunk else None


class Task:
    """A live pooled task. src/task/core.h describes what this reads."""

    def __init__(self, slot):
        self.state = int(slot["state"])
        self.core = slot["core"]
        self.address = int(self.core)
        self.waiter = (self.state & 0xFFFFFFFF) >> WAITER_SHIFT

    @staticmethod
    def named(task_id):
        slot = slot_at(task_id % SLOT_LIMIT)
        state = 0 if slot is None else int(slot["state"])
        return Task(slot) if state & STAGE and state >> 32 == task_id >> 32 else None

    @staticmethod
    def all():
        chunks = gdb.parse_and_eval("tarn_impl_slot_chunks")
        for index in range(FIRST_SLOT, int(gdb.lookup_static_symbol("slot_end").value())):
            slot = slot_at(index, chunks)
            if int(slot["state"]) & STAGE:
                yield Task(slot)

    def awaiter(self):
        """The address of the task, group or shared task that awaits it, or 0."""
        if self.waiter < FIRST_SLOT:
            return 0
        waiter = slot_at(self.waiter)["core"]
        if waiter["kind"]["ops"] != loop_ops():
            return owner_of(waiter) or int(waiter)
        return int(self.core["ctx"]) if self.core["wakes_frame"] else 0

    def __str__(self):
        core, kind = self.core, self.core["kind"]
        names = kind["ops"]["mode_names"]
        name = text(names[int(core["mode"])] if names else kind["declared"]["name"])
        if self.state & FINISHED:
            return f"{name}, {show_result(core['result'])}"
        status = "cancelling" if self.state & CANCEL_ASKED else "pending"
        if kind["ops"] != gdb.parse_and_eval("&tarn_impl_frame_ops"):
            return f"{name}, {status}"
        frame = pointer_to("struct tarn_impl_frame", core)
        file = text(pointer_to("struct tarn_impl_function", kind)["file"])
        if int(frame["flags"]["state"]) & (FRAME_PARKED | FRAME_RUNNING) == FRAME_PARKED:
            status += f", waits for a {clock_name(int(core['mode']))}"
        return f"{name} at {file}:{int(frame['point']) % (1 << 32) // POINTS_PER_LINE}, {status}"


def loop_ops():
    return gdb.lookup_static_symbol("loop_ops").value().address


def owner_of(core):
    """The address of the group or shared task that `core` belongs to, or 0."""
    offset = int(core["kind"]["ops"]["owner_at"])
    field = pointer_to("char", core) + offset
    return int(field.cast(core.type.pointer()).dereference()) if offset else 0


def handle_of(value):
    """The two words of a task, or of a promise's task."""
    tag = value.type.strip_typedefs().unqualified().tag
    if tag == "tarn_task":
        return int(value["head_"]), int(value["body_"])
    if tag != "tarn_promise":
        raise gdb.GdbError("tarn-awaits needs a tarn_task or a tarn_promise")
    task_id = int(value["id_"])
    return (task_id, 0) if 0 < task_id < 1 << 32 else (UNFINISHED, task_id)


def show_task(value):
    head, body = handle_of(value)
    if not head & UNFINISHED:
        return f"inline task, {outcome(signed(head, 32), signed(body, 64))}"
    if head != UNFINISHED:
        return f"wait for {clock_name((head & 0xFFFFFFFF) // SLOT_LIMIT)} {body}"
    return str(Task.named(body) or "stale task")


def idle_in(pool):
    """As src/pool/census.c counts them."""
    idle = int(pool["depot"]["objects"] + pool["victim"]["objects"] + pool["checks"]["quarantined"])
    bank = pool["banks"]
    while bank:
        first, last = bank["members"].type.range()
        for local in filter(None, (bank["members"][i] for i in range(first, last + 1))):
            top = int(local["cache"]["top"] - local["slots"])
            idle += max(top - int(local["taken"]), 0) + int(local["victim"]["objects"])
            idle += max(signed(int(local["stocked"] - local["stolen"]), 32), 0)
        bank = bank["next"]
    return idle


def show_pool(pool):
    options, created, idle = pool["options"], int(pool["created"]), idle_in(pool)
    in_use = max(created - int(pool["destroyed"]) - idle, 0)
    return (f'pool "{text(options["name"])}" of {int(options["size"])} B: {idle} idle, '
            f"{in_use} in use, ceiling {int(pool['ceiling'])}, {created} created")


def show_pool_pointer(pointer):
    return f"{int(pointer):#x} {show_pool(pointer.dereference())}"


class Line:
    def __init__(self, line):
        self.line = line

    def to_string(self):
        return self.line


class Printers(gdb.printing.PrettyPrinter):
    BY_TAG = {"tarn_result": show_result, "tarn_task": show_task, "tarn_promise": show_task,
              "tarn_pool": show_pool}

    def __call__(self, value):
        kind = value.type.strip_typedefs()
        show = self.BY_TAG.get(kind.tag)
        if kind.code == gdb.TYPE_CODE_PTR and kind.target().strip_typedefs().tag == "tarn_pool":
            show = show_pool_pointer
        try:
            return Line(show(value)) if show else None
        except gdb.error:
            return None  # Uninitialised, or no debug information: gdb shows the raw value.


class Forest:
    """Every live task, and who awaits whom."""

    def __init__(self):
        self.tasks = list(Task.all())
        self.awaited_by = collections.defaultdict(list)
        self.standing_for = {}  # By the address that an awaited task names.
        for task in self.tasks:
            self.awaited_by[task.awaiter()].append(task)
            self.standing_for[task.address] = task
            self.standing_for.setdefault(owner_of(task.core) or task.address, task)

    def parent(self, task):
        return self.standing_for.get(task.awaiter())

    def children(self, task):
        return self.awaited_by[owner_of(task.core) or task.address]

    def root(self, task):
        seen = set()  # A deadlock may be a ring.
        while task.address not in seen and self.parent(task):
            seen.add(task.address)
            task = self.parent(task)
        return task

    def write(self, root, seen, marked=None):
        ends = {0: ", not awaited yet", 1: ", forgotten"}
        stack = [(root, 0)]
        while stack:
            task, depth = stack.pop()
            mark = "> " if task.address == marked else "  "
            line = f"{mark}{'  ' * min(depth, DEEPEST_INDENT)}{task}{ends.get(task.waiter, '')}"
            if task.address in seen:
                gdb.write(f"{line} (see above)\n")
                continue
            seen.add(task.address)
            gdb.write(f"{line}\n")
            stack += [(child, depth + 1) for child in sorted(self.children(task), key=str)[::-1]]


class Awaits(gdb.Command):
    """Print who awaits a task, and what it awaits in turn.
Usage: tarn-awaits [TASK]
TASK is a tarn_task or a tarn_promise. Without one, print every live task."""

    def __init__(self):
        super().__init__("tarn-awaits", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument, from_tty):
        try:
            self.write_chain(gdb.parse_and_eval(argument)) if argument else self.write_all()
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from error

    @staticmethod
    def write_chain(value):
        head, body = handle_of(value)
        task = Task.named(body) if head == UNFINISHED else None
        if task:
            forest = Forest()
            forest.write(forest.root(task), set(), task.address)
        else:
            gdb.write(f"{show_task(value)}\n")

    @staticmethod
    def write_all():
        forest, seen = Forest(), set()
        for task in forest.tasks:
            if task.address not in seen:
                forest.write(forest.root(task), seen)


gdb.printing.register_pretty_printer(gdb.current_objfile(), Printers("tarn"), replace=True)
Awaits()
