"""Tilings, as pure functions of a chip and a shape. Each plan gives its reasons."""

from ascsim.plan.broadcast import BroadcastPlan, InputPlan, plan_broadcast
from ascsim.plan.calls import Call
from ascsim.plan.copies import CopyPlan, Method, Route, plan_copy
from ascsim.plan.cores import CorePlan, plan_cores, scan_cores
from ascsim.plan.modes import Mode

__all__ = [
    "BroadcastPlan",
    "Call",
    "CopyPlan",
    "CorePlan",
    "InputPlan",
    "Method",
    "Mode",
    "Route",
    "plan_broadcast",
    "plan_copy",
    "plan_cores",
    "scan_cores",
]
