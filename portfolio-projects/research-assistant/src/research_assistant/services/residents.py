"""The daemon of a home that has accounts: one resident loop for each person who has watches."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from evidencekit.core.outcomes import cause_of
from research_assistant.domain.watch import Log
from research_assistant.services.spaces import Space, Spaces

log = logging.getLogger(__name__)

_LOOKING_SECONDS = 2


@dataclass
class _Resident:
    space: Space
    stop: asyncio.Event
    task: asyncio.Task[None]


def watching_spaces(spaces: Spaces) -> dict[str, Space]:
    """Return, by owner, the spaces that have watches. Those of viewers and of disabled accounts rest."""
    found = {owner: spaces.of_owner(owner) for owner in spaces.operators.research.uow.overview.watchers()}
    return {owner: space for owner, space in found.items() if space.user.can_work}


async def reside(spaces: Spaces, stop: asyncio.Event, tell: Log) -> None:
    """Run everyone's watches until `stop` is set. Only the operator's shifts are told, since others' are private."""
    operators = asyncio.create_task(spaces.operators.ambient.daemon(tell).run(stop))
    residents: dict[str, _Resident] = {}
    try:
        while not (await asyncio.wait([operators], timeout=_LOOKING_SECONDS))[0]:
            try:
                await _keep_up(spaces, residents)
            except Exception as error:  # a boundary: those who are watched already go on being
                log.warning("the accounts could not be looked at (%s)", cause_of(error))
    finally:
        stop.set()
        await asyncio.gather(*map(_end, residents.values()))
        await operators


async def _keep_up(spaces: Spaces, residents: dict[str, _Resident]) -> None:
    if not await asyncio.to_thread(spaces.team.users.exist):
        return
    wanted = await asyncio.to_thread(watching_spaces, spaces)
    for owner, resident in list(residents.items()):
        if wanted.get(owner) is not resident.space or resident.task.done():
            await _end(residents.pop(owner))
    for owner, space in wanted.items():
        if space.user.has_account and owner not in residents:
            stop = asyncio.Event()
            residents[owner] = _Resident(space, stop, asyncio.create_task(space.ambient.daemon().run(stop)))


async def _end(resident: _Resident) -> None:
    resident.stop.set()
    with suppress(Exception):  # it is started again if it is still wanted
        await resident.task
