from django.db import models
from django.utils import timezone

from calls.models.logs import Call, Turn
from pharmacy.encryption import EncryptedTextField
from pharmacy.models import Callback, Customer, Medicine


class Memory(models.Model):
    """One thing about a customer that helps on the next call."""

    class Kind(models.TextChoices):
        HOUR = "hour", "Preferred hour"
        ANSWERED_BY = "answered_by", "Who usually answers"
        ADDRESS = "address", "Form of address"
        PACE = "pace", "Pace"
        OWED = "owed", "Item owed"
        PROMISE = "promise", "Promise made"
        CHANGE = "change", "Changed medicine"

    ONE_A_CUSTOMER = (Kind.HOUR, Kind.ANSWERED_BY, Kind.ADDRESS, Kind.PACE)

    class Source(models.TextChoices):
        RULES = "rules", "Rules"
        MODEL = "model", "Language model"
        STAFF = "staff", "Staff"

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="memories")
    kind = models.CharField(max_length=15, choices=Kind)
    value = EncryptedTextField("note", blank=True)
    # What is owed, or what they used to take.
    medicine = models.ForeignKey(Medicine, models.PROTECT, null=True, blank=True, related_name="+")
    instead = models.ForeignKey(
        Medicine,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="now takes",
    )
    callback = models.ForeignKey(
        Callback, models.CASCADE, null=True, editable=False, related_name="+"
    )
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, editable=False, related_name="+")
    source = models.CharField(
        "noted by", max_length=5, choices=Source, default=Source.STAFF, editable=False
    )
    created_at = models.DateTimeField("noted", default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "memories"
        indexes = [models.Index(fields=["kind", "-id"])]

    def __str__(self) -> str:
        return f"Memory {self.pk}"

    @property
    def summary(self) -> str:
        if self.kind == self.Kind.CHANGE:
            now = f"may now be {self.instead}" if self.instead else "may have been stopped"
            return f"{self.medicine} {now}"
        if self.kind == self.Kind.HOUR:
            return f"{self.value}:00"
        return f"{self.medicine or ''} {self.value}".strip()


class UnreadCall(models.Model):
    """A finished call that has yet to be read in full for memories."""

    call = models.OneToOneField(Call, models.CASCADE, related_name="+")
    read_by_rules = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Unread call {self.call_id}"
