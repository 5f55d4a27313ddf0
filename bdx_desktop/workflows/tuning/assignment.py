"""Who uses a model: machines of the open plant, and files opened outside one."""

from collections.abc import Collection
from dataclasses import dataclass

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Machine
from bdx_desktop.networks.model_store import Packed, delete_local, save_local
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.editing import assign_model, machines
from bdx_desktop.workflows.tuning.library import Shelved, Task, choose_for_files, chosen_for_files


@dataclass(frozen=True)
class Users:
    machine_ids: Collection[int] = ()
    open_files: bool = False


NOBODY = Users()


def machines_of(plant: Plant | None) -> list[Machine]:
    return machines(plant) if plant else []


def model_of(machine: Machine, task: Task) -> str:
    return machine.life_model if task == "forecast" else machine.diagnosis_model


def users_of(name: str, task: Task, among: Collection[Machine]) -> Users:
    return Users([each.id for each in among if model_of(each, task) == name], chosen_for_files(task) == name)


def assign(name: str, task: Task, users: Users, plant: Plant | None) -> None:
    """Whoever used the model and is not among `users` goes back to the default."""
    earlier = users_of(name, task, machines_of(plant))
    if plant:
        for model, ids in (
            (name, set(users.machine_ids) - set(earlier.machine_ids)),
            ("", set(earlier.machine_ids) - set(users.machine_ids)),
        ):
            if ids:
                assign_model(plant, sorted(ids), task, model)
    if users.open_files != earlier.open_files:
        choose_for_files(task, name if users.open_files else None)


def save_and_assign(model: Packed, name: str, task: Task, users: Users, plant: Plant | None) -> str:
    """Returns a warning if the model was saved but could not be assigned."""
    save_local(model, name)
    try:
        assign(name, task, users, plant)
    except BdxError as error:
        return f"It is not in use yet: assign it on the Models page. {error}"
    return ""


def delete_model(model: Shelved, plant: Plant | None) -> None:
    for task in ("forecast", "diagnose") if model.is_own else ():
        assign(model.name, task, NOBODY, plant)
    delete_local(model.name)
