"""A Gatehouse's alarms and notifications, without the background threads."""

import json

from gatepost.application.alarms import list_open_alarms
from gatepost.application.channels import notify_next
from gatepost.application.watches import look_for_faults
from gatepost.domain.rules.site import Channel, Gate
from support.analyses import analysis


def open_alarms(gate):
    return [(each.kind, each.subject) for each in list_open_alarms(gate.site)]


def watch(gate, seconds=5):
    """Lets time pass while Gatepost runs, and returns the open alarms."""
    for step in [20] * (seconds // 20) + [seconds % 20]:
        gate.wait(step)
        look_for_faults(gate.site)
    return open_alarms(gate)


def pulse(gate, device, status):
    """A resident comes, and the relay answers with this status."""
    device.reply = lambda request: (status if request.path == "/relay" else 200, {}, b"")
    gate.set(Gate, "gate", barrier={"url": f"{device.url}/relay"})
    gate.register(plate := f"CAR{len(gate.decisions):04}X{len(gate.decisions) % 10}")
    decision = gate.send(analysis(plate), after=20)
    gate.deliver()
    return decision


class Phone:
    """A channel to a stand-in for ntfy."""

    def __init__(self, gate, device, name="phone", **fields):
        self.gate, self.device, self.name = gate, device, name
        gate.set(Channel, name, url=f"{device.url.replace('http', 'ntfy')}/hunter2", **fields)

    def news(self, after=0):
        """Sends what is due after so many seconds, and returns the notifications that were tried."""
        self.gate.wait(after)
        before = len(self.device.requests)
        while notify_next(self.gate.site, self.name):
            pass
        return [json.loads(each.body) for each in self.device.requests[before:]]

    def titles(self, after=0):
        return [each["title"] for each in self.news(after)]
