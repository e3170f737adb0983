"""What defines a run's data. It is recorded once, and a change is refused by name, never mixed in."""

from typing import Any

from verimill.errors import UsageError
from verimill.memory.store import Store

ROLES = "roles."


def adopt(store: Store, graph: str, settings: dict[str, Any]) -> None:
    """Record the graph and its settings, given by dotted name, or refuse what differs from the record."""
    old = store.get("settings")
    if (old, store.get("graph")) == (settings, graph):
        return
    answered = {role for (role,) in store.db.execute("select distinct role from calls")}
    if not answered:  # Nothing has been paid for, so any mistake can still be put right.
        with store.db.atomic():
            for table in ("meta", "inputs", "rows"):
                store.db.execute(f"delete from {table}")
            store.set("graph", graph)
            store.set("settings", settings)
        return
    if store.get("graph") != graph:
        raise UsageError(f"{store.folder} holds a run of `{store.get('graph')}`. Choose another --out.")
    _refuse_changes(store, _binding(old, answered), _binding(settings, answered))
    if any(old.get(name) != settings.get(name) for name in {*old, *settings} if name.startswith(ROLES)):
        models = {role: name for role, name in store.get("models", {}).items() if role in answered}
        with store.db.atomic():
            store.set("settings", settings)
            store.set("models", models)
            store.db.execute("update inputs set digest = ''")  # All are redone, from the stored replies.


def pin_model(store: Store, role: str, name: str) -> None:
    """Record which model took a role, so that a server which now serves another one is refused."""
    models = store.get("models", {})
    before = models.get(role, name)
    if before != name and store.db.execute("select 1 from calls where model = ?", [before]).fetchone():
        _refuse_changes(store, {f"the {role}'s model": before}, {f"the {role}'s model": name})
    store.set("models", models | {role: name})


def _binding(settings: dict[str, Any], answered: set[str]) -> dict[str, Any]:
    """A role that has not answered yet can still be given another model."""
    return {k: v for k, v in settings.items() if not k.startswith(ROLES) or k.split(".")[1] in answered}


def _refuse_changes(store: Store, old: dict[str, Any], new: dict[str, Any]) -> None:
    """A setting that only one release knows is no change."""
    shared = [name for name in old if name in new]
    changes = [f"{name} was {old[name]!r}, now {new[name]!r}" for name in shared if old[name] != new[name]]
    tables = {
        name.rsplit(".", 1)[0]
        for name in old.keys() ^ new.keys()
        if name.startswith(ROLES) and name.endswith(".name")
    }
    changes += [f"[{table}] was added or removed" for table in sorted(tables)]
    if changes:
        raise UsageError(
            f"{store.folder} was made with other settings: {'; '.join(changes)}. "
            "Change them back to resume, or choose another --out."
        )
