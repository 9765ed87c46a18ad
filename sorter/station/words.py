"""What people call the journal's codes. Pass a wording through a translator before showing it."""

from sorter.i18n import N_, Translate

BINS = {"female": N_("female"), "male": N_("male"), "recheck": N_("recheck")}

REASONS = {
    "doubtful": N_("doubtful"),
    "outlier": N_("outlier"),
    "saturated": N_("too bright"),
    "unmeasured": N_("unmeasured"),
    "diverted": N_("diverted"),
    "untracked": N_("untracked"),
}

TRAY_STATES = {
    "passed": N_("passed"),
    "unaudited": N_("not audited"),
    "held": N_("held"),
    "released": N_("released"),
    "resorted": N_("re-sorted"),
    "recheck": N_("recheck"),
}

HOLDS = {
    "drift": N_("drift"),
    "lamp_drift": N_("lamp drift"),
    "audit_failed": N_("failed audit"),
    "stray": N_("unknown cocoon"),
}

AUDITS = {"passed": N_("passed"), "too_few": N_("too few cut"), "failed": N_("failed")}

DRIFT_SIGNS = {
    "class ratio": N_("class ratio"),
    "recheck share": N_("recheck share"),
    "outliers": N_("outliers"),
    "scores": N_("scores"),
}

ACTIONS = {
    "lot_opened": N_("lot opened"),
    "lot_details": N_("details entered"),
    "lot_closed": N_("lot closed"),
    "lot_reopened": N_("lot reopened"),
    "next_pass": N_("next pass begun"),
    "released": N_("tray released"),
    "resorted": N_("tray sent to re-sort"),
    "drift_seen": N_("drift alarm"),
    "drift_retried": N_("new references allowed"),
    "drift_accepted": N_("drift accepted"),
}

EVENTS = {"start": N_("start"), "stop": N_("stop")}

_ALL = EVENTS | BINS | REASONS | TRAY_STATES | HOLDS | AUDITS | DRIFT_SIGNS


def word(code: str, _: Translate) -> str:
    """Any code above but an action. Others stay as they are."""
    return _(_ALL[code]) if code in _ALL else code
