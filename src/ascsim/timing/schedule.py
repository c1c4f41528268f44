"""Replays a trace. Each core's scalar unit hands its instructions to pipes that work in order.

A pipe runs ahead until it needs a token, an instruction that has not been issued, or GM. When none
can go on, the earliest copy is served, so shared memory sees its requests in the order of time.
"""

from typing import NamedTuple

import numpy as np

from ascsim.accelerate import Loop, helper
from ascsim.isa.records import PIPES, Kind
from ascsim.timing.columns import Floats, Ints
from ascsim.timing.l2 import Cache, visit
from ascsim.timing.memory import serve
from ascsim.timing.transfers import Transfers

TRANSFER = 0  # a kind of step, beside those of a record
_RELEASE, _ACQUIRE = int(Kind.RELEASE), int(Kind.ACQUIRE)
_NONE = -1
_READY, _STARVED, _DRAINING, _WAITING = range(4)


class Steps(NamedTuple):
    """The records as the replay sees them. Times are in microseconds."""

    kind: Ints
    stream: Ints  # core * PIPES + pipe
    item: Ints  # the token or the transfer
    drains: Ints  # a bit for each pipe that must finish first
    issue: Floats
    held: Floats
    latency: Floats


class Times(NamedTuple):
    start: Floats
    end: Floats
    missed: Floats  # bytes of each transfer that L2 did not have


@helper
def _link(stream: Ints, streams: int) -> tuple[Ints, Ints, Ints]:
    """The first record of each stream, and each record's successors on its core and its pipe."""
    head = np.full(streams, _NONE)
    on_core, on_pipe = np.empty(len(stream), np.int64), np.empty(len(stream), np.int64)
    for at in range(len(stream) - 1, -1, -1):
        own = stream[at]
        scalar = own - own % PIPES
        on_core[at], on_pipe[at] = head[scalar], head[own]
        head[scalar] = head[own] = at
    return head, on_core, on_pipe


@Loop
def replay(
    steps: Steps,
    releases: Ints,
    dispatch: Floats,
    transfers: Transfers,
    movers: Ints,
    cache: Cache,
    memory: Floats,
    times: Times,
) -> None:
    """`releases` counts those of each token, and `movers` lists the streams that have transfers."""
    kind, stream, item, drains, issue, held, latency = steps
    start, end, missed = times
    streams = len(dispatch) * PIPES
    head, on_core, on_pipe = _link(stream, streams)
    free, done = np.zeros(streams), np.zeros(streams)  # for the next step; with the last
    state, next_waiter = np.full(streams, _STARVED), np.full(streams, _NONE)
    released, waiter = np.zeros(len(releases)), np.full(len(releases), _NONE)
    ready, count = np.zeros(streams, np.int64), 0
    for core in range(len(dispatch)):
        free[core * PIPES], state[core * PIPES] = dispatch[core], _READY
        ready[core], count = core * PIPES, count + 1
    # The copy that each mover has in hand: when its next piece is due, and how many remain.
    slot, due = np.zeros(streams, np.int64), np.full(len(movers) + 1, np.inf)
    pieces, waited, drawn = np.zeros(streams, np.int64), np.zeros(streams), np.zeros(streams)
    for index in range(len(movers)):
        slot[movers[index]] = index

    while True:
        while count:
            count -= 1
            own = ready[count]
            scalar = own - own % PIPES
            while state[own] == _READY:
                at = head[own]
                if at == _NONE or (own != scalar and _NONE != head[scalar] <= at):
                    state[own] = _STARVED
                    if state[scalar] == _DRAINING:
                        state[scalar], ready[count], count = _READY, scalar, count + 1
                    break
                if stream[at] != own:
                    other = stream[at]
                    start[at] = free[own] = free[own] + issue[at]
                    head[own] = on_core[at]
                    if state[other] == _STARVED:
                        state[other], ready[count], count = _READY, other, count + 1
                    continue

                now = free[own] + issue[at] if own == scalar else max(free[own], start[at])
                if drains[at]:
                    for other in range(scalar + 1, scalar + PIPES):
                        if drains[at] >> other - scalar & 1:
                            now = max(now, done[other])
                            if own == scalar and _NONE != head[other] < at:
                                state[own] = _DRAINING
                    if state[own] == _DRAINING:
                        break
                if kind[at] == TRANSFER:
                    state[own], due[slot[own]], start[at] = _WAITING, now, max(now, done[own])
                    break
                if kind[at] == _ACQUIRE:
                    token = item[at]
                    if releases[token] > 0:
                        state[own], next_waiter[own], waiter[token] = _WAITING, waiter[token], own
                        break
                    now = max(now, released[token])
                start[at], free[own] = max(now, done[own]), now + held[at]
                if kind[at] == _RELEASE:
                    # A flag follows the work before it, without holding up the work after it.
                    token = item[at]
                    released[token] = max(released[token], start[at] + latency[at])
                    releases[token] -= 1
                    while releases[token] <= 0 and waiter[token] != _NONE:
                        other = waiter[token]
                        waiter[token] = next_waiter[other]
                        state[other], ready[count], count = _READY, other, count + 1
                    end[at] = done[own] = start[at]
                else:
                    end[at] = done[own] = max(done[own], free[own] + latency[at])
                head[own] = on_pipe[at]

        index = 0
        for candidate in range(len(due)):
            if due[candidate] < due[index]:
                index = candidate
        if due[index] == np.inf:
            # Whoever still waits is in a deadlock, which the checks report. Let the first one by.
            stuck = _NONE
            for own in range(streams):
                if state[own] == _WAITING and (stuck == _NONE or head[own] < head[stuck]):
                    stuck = own
            if stuck == _NONE:
                return
            token = item[head[stuck]]
            releases[token] = 0
            while waiter[token] != _NONE:
                other = waiter[token]
                waiter[token] = next_waiter[other]
                state[other], ready[count], count = _READY, other, count + 1
            continue

        own = movers[index]
        at = head[own]
        copy = item[at]
        size, share = transfers.size[copy], 1 / transfers.pieces[copy]
        if pieces[own] == 0:
            pieces[own] = transfers.pieces[copy]
            missed[copy] = waited[own] = drawn[own] = 0.0
            for burst in range(transfers.first[copy], transfers.first[copy + 1]):
                absent, awaited, used = visit(cache, burst)
                missed[copy] += absent
                waited[own] += awaited / size
                drawn[own] += used
            drawn[own] += transfers.wasted[copy] * min(1.0, drawn[own] / size)
        free[own], finish = serve(
            memory,
            due[index],
            (size + transfers.wasted[copy]) * share,
            drawn[own] * share,
            transfers.port_us[copy] * share,
            transfers.windows[copy] * share,
            transfers.latency_us[copy],
            waited[own],
        )
        end[at] = done[own] = max(done[own], finish)
        pieces[own] -= 1
        due[index] = free[own] if pieces[own] else np.inf
        if pieces[own] == 0:
            head[own], state[own], ready[0], count = on_pipe[at], _READY, own, 1
