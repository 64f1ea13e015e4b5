"""The use case for removing a gate, a camera or another setting, which leaves nothing stranded."""

from gatepost.application.lanes import open_lane
from gatepost.application.site import Site
from gatepost.application.site_settings import apply_changes, limited_to
from gatepost.domain.names import name_key
from gatepost.domain.naming import checked_name
from gatepost.domain.rules.site import Camera, Gate, Group, Renamable, Setting
from gatepost.platform.errors import Conflict
from gatepost.storage.audit import audit
from gatepost.storage.cameras import lock_all_cameras
from gatepost.storage.database import Transaction
from gatepost.storage.site_settings import all_settings, delete_setting, get_setting, save_setting


def _let_go_of_gate(transaction: Transaction, gate: str, by: str) -> None:
    """Takes a gate out of groups and channels. A group with no other gate would be locked out, so it is refused."""
    if own := [name for name, camera in all_settings(transaction, Camera).items() if camera.gate == gate]:
        raise Conflict(f"Move or remove this gate's cameras first: {', '.join(own)}.")
    others, limited = all_settings(transaction, Gate).keys() - {gate}, limited_to(transaction, gate)
    if stranded := [name for name, each, gates in limited if isinstance(each, Group) and others.isdisjoint(gates)]:
        raise Conflict(f"These groups may use no other gate. Give them one, or remove them: {', '.join(stranded)}.")
    for name, each, gates in limited:
        apply_changes(transaction, type(each), name, {"gates": [other for other in gates if other in others]}, by)


def _free_name(transaction: Transaction, model: type[Renamable], name: str) -> None:
    """Keeps a removed group's members, or a removed gate's guards, from passing to another that once had its name."""
    for other, each in all_settings(transaction, model).items():
        kept = [former for former in each.former_names if name_key(former) != name_key(name)]
        if kept != each.former_names:
            save_setting(transaction, other, each.model_copy(update={"former_names": kept}))


def _end_passages(site: Site, transaction: Transaction, camera: str) -> None:
    """Gives a vehicle that was still approaching its final verdict, for which no frame will come."""
    with open_lane(site, transaction, camera) as lane:
        for passage in [each for each in lane.passages.values() if each.first_camera == camera and not each.is_over]:
            lane.end(passage)


def remove_setting(site: Site, model: type[Setting], name: str, by: str) -> None:
    """Removes a setting. Decisions stay and can still be answered, and a camera's keys go with it."""
    name = checked_name(name)
    with site.transaction() as transaction:
        lock_all_cameras(transaction)
        get_setting(transaction, model, name)
        if model is Gate:
            _let_go_of_gate(transaction, name, by)
        if issubclass(model, Gate | Group):
            _free_name(transaction, model, name)
        if model is Camera:
            _end_passages(site, transaction, name)
        audit(transaction, by, f"{model.__name__.lower()}.removed", name)
        delete_setting(transaction, model, name)
