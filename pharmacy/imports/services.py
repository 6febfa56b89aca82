"""Previews and imports, shared by the admin and the commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import models, transaction

from pharmacy.imports import customers, medicines, sales
from pharmacy.imports.marg import flatten_sales_summary
from pharmacy.imports.plans import DATE, DATE_ORDER, DECIMALS, OTHER_NAMES, UNIT, Plan, Question
from pharmacy.imports.tables import Column, Table, open_table
from pharmacy.models import Customer, Medicine, Sale
from pharmacy.services.customers import lock_customer_list


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[models.Model]
    columns: tuple[Column, ...]
    questions: tuple[Question, ...]  # all that it can be told
    planner: Callable[[Table, Plan], None]

    def open(self, data: bytes, mapping: Mapping[str, str]) -> Table:
        table = open_table(data, self.columns, mapping)
        if self.model is not Sale:
            return table
        sales.settle_bare_name(table, mapping)
        return flatten_sales_summary(table)


MEDICINES = Kind(
    "medicines", Medicine, medicines.COLUMNS, (DATE, UNIT, DECIMALS), medicines.plan_medicines
)
CUSTOMERS = Kind("customers", Customer, customers.COLUMNS, (), customers.plan_customers)
SALES = Kind("sales", Sale, sales.COLUMNS, (DATE, UNIT, DATE_ORDER, OTHER_NAMES), sales.plan_sales)
KINDS = {kind.name: kind for kind in (MEDICINES, CUSTOMERS, SALES)}


def preview_import(*, kind: Kind, table: Table, plan: Plan) -> Plan:
    """Fills in the plan and writes nothing."""
    plan.remarks += table.remarks
    kind.planner(table, plan)
    if not plan.taken and not plan.problems:
        raise ValidationError("The file has a header but no rows.")
    plan.problems.sort()
    return plan


@transaction.atomic
def run_import(*, kind: Kind, table: Table, plan: Plan) -> Plan:
    """Saves the good rows together. The plan lists the others."""
    if kind is not MEDICINES:
        lock_customer_list()
    preview_import(kind=kind, table=table, plan=plan)
    while plan.writes:
        plan.writes.pop(0)()
    plan.saved = bool(plan.taken or plan.refusals)
    return plan
