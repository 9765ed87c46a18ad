"""Pick-lists. The kiosk cannot type Chinese, so whatever was entered once is offered again."""

from collections.abc import Iterable

from sorter.panel.context import station

COMMON_BREEDS = ("9芙", "7湘", "菁松", "皓月", "秋丰", "白玉")
_MOST = 12


def breeds() -> list[str]:
    recent = [each.breed for each in station.lots.all()]
    return _distinct([*recent, *station.recipes.breeds()], 40) or list(COMMON_BREEDS)


def breeds_to_teach() -> list[str]:
    return _distinct([*breeds(), *COMMON_BREEDS], 40)


def sources() -> list[str]:
    return _distinct(lot.source for lot in station.lots.all())


def operators() -> list[str]:
    lots = station.lots.all()
    audits = station.audits.of(lots[0].id) if lots else []
    return _distinct(
        each.operator for records in (lots, audits, station.progress.log(500)) for each in records
    )


def _distinct(names: Iterable[str], most: int = _MOST) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))[:most]
