"""An order's way from review to the customer. Every move is kept in its history."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models, transaction
from django.db.models import F
from django.utils import timezone
from simple_history.utils import bulk_update_with_history

from pharmacy.models import Customer, MissingPrescription, Order, OrderLine, Prescription
from pharmacy.release_checks import CheckedOrder, check_orders, with_wanted_lines

Status = Order.Status
# Releasing is not here: it has its own checks, in `release_order`.
MOVES: dict[str, tuple[Status, ...]] = {
    Status.REVIEW: (Status.CANCELLED,),
    Status.RELEASED: (Status.PICKED, Status.CANCELLED),
    Status.PICKED: (*Order.HANDED_OVER, Status.CANCELLED),
}


def lock_order(pk: int) -> Order:
    """Inside a transaction: the order as it now stands, held against other changes."""
    order = Order.objects.select_for_update().get(pk=pk)
    if order.in_progress:
        raise ValidationError(f"{order} may still change: the customer is on the call.")
    return order


def save_audited(record: models.Model, *, by: User, reason: str) -> None:
    vars(record).update(_history_user=by, _change_reason=reason[:100])
    record.save()


@transaction.atomic
def release_order(*, order: Order, by: User, seen: str = "") -> None:
    """An order with concerns needs `seen`: the fingerprint of what the pharmacist was shown."""
    if not by.has_perm("pharmacy.release_order"):
        raise PermissionDenied("Only a pharmacist releases an order.")
    order = lock_order(order.pk)
    # Two of their orders must not both take a prescription's last repeat.
    Customer.objects.select_for_update().get(pk=order.customer_id)
    [checked] = check_orders(with_wanted_lines(Order.objects.filter(pk=order.pk)))
    if checked.obstacle:
        raise ValidationError(f"{order} cannot be released. {checked.obstacle}")
    if seen and seen != checked.fingerprint:
        raise ValidationError(f"{order} has changed since you opened it. Look at it again.")
    if checked.concerns and not seen:
        raise ValidationError(f"{order} needs a look. {'; '.join(checked.concerns)}.")
    if not order.simulated or order.customer.is_sample:
        _use_prescriptions(checked, by)
    order.status, order.released_on = Status.RELEASED, timezone.localdate()
    save_audited(order, by=by, reason="Released after a look" if checked.concerns else "Released")


def _use_prescriptions(checked: CheckedOrder, by: User) -> None:
    covered = []
    for each in checked.lines:
        if each.prescription_id:
            each.line.prescription_id = each.prescription_id
            covered.append(each.line)
        elif each.lacks_prescription:
            MissingPrescription.objects.get_or_create(
                customer=checked.order.customer, medicine=each.line.medicine
            )
    bulk_update_with_history(covered, OrderLine, ["prescription"], default_user=by)
    _count_repeats(checked.order, -1)


def _count_repeats(order: Order, change: int) -> None:
    used = Prescription.objects.filter(pk__in=order.lines.values("prescription"))
    used.update(repeats_left=F("repeats_left") + change)


@transaction.atomic
def move_order(*, order: Order, to: str, by: User) -> None:
    order = lock_order(order.pk)
    if to not in MOVES.get(order.status, ()):
        raise ValidationError(f"{order} is marked “{order.status}”, so it cannot be marked “{to}”.")
    if to == Status.CANCELLED:
        _count_repeats(order, +1)
    if to in Order.HANDED_OVER:
        order.handed_over_on = timezone.localdate()
    order.status = to
    save_audited(order, by=by, reason=f"Marked {to}")
