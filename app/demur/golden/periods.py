"""Changing one item's periods, as its page does: never over a change that was not seen."""

import hashlib
from dataclasses import dataclass
from itertools import takewhile

from demur import grading
from demur.errors import ConflictError
from demur.golden.edits import write_timelines
from demur.golden.items import Version, item_history
from demur.golden.sets import find_set
from demur.rules.golden_item import Item, Timeline, in_order
from demur.storage.store import ProjectStore, Tx


@dataclass(frozen=True)
class Periods:
    history: list[Version]

    @property
    def is_deleted(self) -> bool:
        return not any(version.active for version in self.history)

    @property
    def in_force(self) -> Timeline:
        return {} if self.is_deleted else self.timeline

    @property
    def timeline(self) -> Timeline:
        """The periods in force or, for a deleted item, those that it had."""
        versions = [v for v in self.history if v.active] or self._at_deletion()
        return in_order({v.effective_from: _plain(v) for v in versions})

    def _at_deletion(self) -> list[Version]:
        last = self.history[0].edited_at
        found = [v for v in self.history if v.deleted and v.edited_at == last]
        if len(found) == 1:
            # Earlier releases recorded only the last period. Each other ends where the next begins.
            ending = {
                version.effective_to: version
                for version in reversed(list(takewhile(lambda v: not v.deleted, self.history[1:])))
            }
            while (start := found[-1].effective_from) and start in ending:
                found.append(ending[start])
        return found

    @property
    def stamp(self) -> str:
        """A form sends this back, to show which state of the item it was filled in from."""
        return digest(self.in_force)

    def check_unchanged(self, stamp: str) -> None:
        if stamp != self.stamp:
            last = self.history[0]
            raise ConflictError(
                f"{last.author} {'deleted' if self.is_deleted else 'changed'} this item after this "
                "page was opened. Copy what you typed, and reload the page to see their change."
            )


def read_periods(tx: Tx, set_name: str, item_id: str) -> Periods:
    return Periods(item_history(tx, set_name, item_id))


def change_periods(
    project: ProjectStore,
    set_name: str,
    item_id: str,
    timeline: Timeline,
    stamp: str,
    author: str,
) -> None:
    """An empty timeline deletes the item."""
    with project.write() as tx:
        periods = read_periods(tx, set_name, item_id)
        if periods.in_force != timeline:
            periods.check_unchanged(stamp)
            before, after = {item_id: periods.in_force}, {item_id: timeline}
            write_timelines(tx, find_set(tx, set_name).id, before, after, author)
    grading.catch_up(project)


def digest(*timelines: Timeline) -> str:
    said = "\n".join(item.model_dump_json() for each in timelines for item in each.values())
    return hashlib.blake2b(said.encode(), digest_size=8).hexdigest()


def _plain(version: Version) -> Item:
    return Item.model_construct(**{name: getattr(version, name) for name in Item.model_fields})
