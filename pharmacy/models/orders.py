from django.db import models
from django.utils import timezone
from simple_history.models import HistoricalRecords

from pharmacy.encryption import EncryptedTextField
from pharmacy.models.customers import Customer
from pharmacy.models.medicines import Medicine
from pharmacy.models.prescriptions import Prescription


class Unit(models.TextChoices):
    PACK = "pack", "pack"
    PIECE = "piece", "piece"
    BOX = "box", "box"
    DAY = "day", "day's supply"


UNIT_WORDS = {
    "pack": ("pack", "packs"),
    "piece": ("piece", "pieces"),
    "box": ("box", "boxes"),
    "day": ("day's supply", "days' supply"),
}


def amount_in_words(quantity: float | None, unit: str) -> str:
    if quantity is None:
        return ""
    one, many = UNIT_WORDS.get(unit, ("", ""))
    return f"{quantity:g} {one if quantity == 1 else many}".strip()


def not_rehearsed(via: str = "") -> models.Q:
    """For orders, or rows that reach one `via` a lookup. A rehearsal counts only for a sample."""
    return models.Q((f"{via}simulated", False)) | models.Q((f"{via}customer__is_sample", True))


class Order(models.Model):
    """A customer's request. Nothing is picked until a pharmacist releases it."""

    class Status(models.TextChoices):
        REVIEW = "review"
        RELEASED = "released"
        PICKED = "picked"
        DELIVERED = "delivered"
        COLLECTED = "collected"
        CANCELLED = "cancelled"

    OPEN = (Status.REVIEW, Status.RELEASED, Status.PICKED)
    HANDED_OVER = (Status.DELIVERED, Status.COLLECTED)

    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders")
    status = models.CharField(max_length=10, choices=Status, default=Status.REVIEW)
    notes = EncryptedTextField(blank=True)
    # The conversation may still rewrite its lines, so staff cannot work on it yet.
    in_progress = models.BooleanField(default=False, editable=False)
    simulated = models.BooleanField(default=False, editable=False)  # no person asked for it
    created_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)
    released_on = models.DateField(null=True, editable=False)
    handed_over_on = models.DateField(null=True, editable=False)

    history = HistoricalRecords(excluded_fields=["released_on", "handed_over_on"])

    wanted: list[OrderLine]  # set by `with_wanted_lines`

    class Meta:
        indexes = [models.Index(fields=["status", "-id"])]
        permissions = [("release_order", "Can release order")]

    def __str__(self) -> str:
        return f"Order {self.pk}"


class OrderLine(models.Model):
    class State(models.TextChoices):
        SURE = "sure", "Confirmed by the customer"
        REVIEW = "review", "Needs review"
        APPROVED = "approved", "Approved by staff"
        REJECTED = "rejected", "Rejected"

    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    medicine = models.ForeignKey(
        Medicine, models.PROTECT, null=True, blank=True, related_name="order_lines"
    )
    quantity = models.FloatField(null=True, blank=True)
    unit = models.CharField(max_length=5, choices=Unit, blank=True)
    heard = EncryptedTextField("words heard", blank=True)
    confidence = models.FloatField(default=1.0)
    candidates = models.JSONField(default=list, blank=True)  # medicine codes, best first
    reason = models.CharField("why it needs a look", max_length=500, blank=True)
    confirmed = models.BooleanField("read back and confirmed", default=False)
    out_of_stock = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.REVIEW)
    # Counts changes by staff, so that one made from a stale page is refused.
    revision = models.PositiveIntegerField(default=0, editable=False)
    prescription = models.ForeignKey(
        Prescription, models.SET_NULL, null=True, editable=False, related_name="lines"
    )

    history = HistoricalRecords()

    class Meta:
        # Partial: given an index on every state, SQLite starts a customer's history from it.
        indexes = [
            models.Index(
                fields=["confidence", "id"], condition=models.Q(state="review"), name="to_review"
            )
        ]

    def __str__(self) -> str:
        return f"Line {self.pk} of order {self.order_id}"

    @property
    def amount(self) -> str:
        return amount_in_words(self.quantity, self.unit)

    @property
    def pieces(self) -> float | None:
        """None where only a person can tell, as for a box or some days' supply."""
        if self.medicine is None or self.quantity is None:
            return None
        size = {"pack": self.medicine.pack or 1, "piece": 1}.get(self.unit)
        return size and self.quantity * size

    @property
    def short(self) -> bool:
        """Whether the last stock count falls short of it."""
        in_stock = self.medicine.pieces_in_stock if self.medicine else None
        return self.out_of_stock if in_stock is None else in_stock < (self.pieces or 1)

    @property
    def to_follow(self) -> bool:
        """It was out of stock when ordered, and still is."""
        return self.out_of_stock and self.short


class Sale(models.Model):
    """A past purchase, imported from the billing software."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="sales", db_index=False)
    medicine = models.ForeignKey(Medicine, models.PROTECT, related_name="sales")
    date = models.DateField(db_index=True)
    packs = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint("customer", "medicine", "date", name="sale_once")]
        # With the amount, so that working out refills never visits the table.
        indexes = [models.Index(fields=["customer", "date", "medicine", "packs"], name="bills")]

    def __str__(self) -> str:
        return f"Sale {self.pk}"
