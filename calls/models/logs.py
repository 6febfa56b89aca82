from django.db import models
from django.utils import timezone

from calls.models.queue import Dial
from pharmacy.encryption import EncryptedJSONField, EncryptedTextField
from pharmacy.models import Alert, Callback, Customer, Order


class CallQuerySet(models.QuerySet["Call"]):
    def live(self) -> CallQuerySet:
        return self.filter(ended_at=None)


class Call(models.Model):
    """One conversation, or one attempt at it, on any channel."""

    class Channel(models.TextChoices):
        PHONE = "phone"
        BROWSER = "browser"
        TERMINAL = "terminal"
        API = "api", "API"
        WHATSAPP = "whatsapp", "WhatsApp"
        TELEGRAM = "telegram"
        LINK = "link", "Their own link"

    class Status(models.TextChoices):
        """The carrier's word on it. It only moves down this list."""

        QUEUED = "queued"
        RINGING = "ringing"
        ANSWERED = "answered"
        COMPLETED = "completed"
        BUSY = "busy"
        NO_ANSWER = "no_answer", "No answer"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (Status.QUEUED, Status.RINGING, Status.ANSWERED)

    class Outcome(models.TextChoices):
        ORDER = "order", "Order placed"
        CALLBACK = "callback"
        NOTHING_NEEDED = "nothing_needed", "Nothing needed"
        OPT_OUT = "opt_out", "Asked not to be called"
        WRONG_NUMBER = "wrong_number", "Wrong number"
        MACHINE = "machine", "Answering machine"
        EMERGENCY = "emergency"
        LEFT_TO_STAFF = "left_to_staff", "Left to staff"
        TRANSFERRED = "transferred", "Put through to the counter"
        HUNG_UP = "hung_up", "Hung up"
        BUSY = "busy"
        NO_ANSWER = "no_answer", "No answer"
        DO_NOT_DISTURB = "do_not_disturb", "Refused: on the do-not-disturb register"
        INVALID_NUMBER = "invalid_number", "Refused: invalid number"
        FAILED = "failed"
        NOT_PLACED = "not_placed", "Refused by the carrier"
        UNKNOWN = "unknown", "Unknown: it may have rung"

    class EndRequest(models.TextChoices):
        MACHINE = "machine"
        STAFF = "staff"

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="calls")
    phone = models.CharField(max_length=20)  # as it was then; limits are per number
    channel = models.CharField(max_length=10, choices=Channel, default=Channel.PHONE)
    inbound = models.BooleanField(default=False)
    dial = models.OneToOneField(Dial, models.SET_NULL, null=True, blank=True, related_name="call")
    carrier = models.CharField(max_length=20, blank=True)
    sid = models.CharField("carrier's id", max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    error = models.CharField(max_length=500, blank=True)
    started_at = models.DateTimeField("started", default=timezone.now, db_index=True)
    ended_at = models.DateTimeField("ended", null=True, blank=True)
    duration = models.PositiveIntegerField("seconds", null=True, blank=True)
    transcript = EncryptedTextField(blank=True)
    order = models.OneToOneField(Order, models.SET_NULL, null=True, blank=True, related_name="call")
    callbacks = models.ManyToManyField(Callback, blank=True, related_name="calls")
    alerts = models.ManyToManyField(Alert, blank=True, related_name="calls")

    # Setting this spends the stream token.
    connected_at = models.DateTimeField(null=True, editable=False)
    # The process that holds the conversation keeps this fresh; when it goes stale, that died.
    seen_at = models.DateTimeField(null=True, editable=False)
    # How any process tells that one to end the call.
    end_request = models.CharField(max_length=10, choices=EndRequest, blank=True, editable=False)
    # Set when the caller is put through to the counter.
    hand_over = models.OneToOneField(
        Callback, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    finalised = models.BooleanField(default=False, editable=False)

    objects = CallQuerySet.as_manager()

    class Meta:
        verbose_name = "call log"
        indexes = [
            models.Index(fields=["phone", "started_at"]),
            models.Index(fields=["status"]),
            models.Index(fields=["outcome", "-id"]),
            models.Index(fields=["channel", "-id"]),
            models.Index("id", condition=models.Q(ended_at=None), name="live_calls"),
            models.Index("id", condition=models.Q(finalised=False), name="calls_to_finalise"),
        ]
        constraints = [
            models.UniqueConstraint(
                "carrier", "sid", condition=~models.Q(sid=""), name="one_log_a_carrier_call"
            )
        ]

    def __str__(self) -> str:
        return f"Call {self.pk}"

    @property
    def rupees(self) -> float | None:
        return self.usage.aggregate(total=models.Sum("rupees"))["total"]

    @property
    def simulated(self) -> bool:
        return self.carrier == "simulated"


class Turn(models.Model):
    """What the customer said and what the agent made of it, stored as it happens."""

    class Caller(models.TextChoices):
        UNKNOWN = "unknown"
        CUSTOMER = "customer"
        PROXY = "proxy", "Someone who answers for them"
        STRANGER = "stranger"

    call = models.ForeignKey(Call, models.CASCADE, related_name="turns")
    number = models.PositiveSmallIntegerField()
    heard = EncryptedTextField(blank=True)
    caller = models.CharField(max_length=10, choices=Caller, default=Caller.UNKNOWN)
    result = EncryptedJSONField(editable=False)  # the turn object
    lines = EncryptedJSONField(editable=False)  # the draft after this turn
    outcome = models.CharField(max_length=20, choices=Call.Outcome)  # were the call to end here
    played = EncryptedTextField(blank=True)  # the words that reached the customer
    cut = models.BooleanField(null=True)  # empty while it is still playing
    by_model = models.BooleanField(default=False)
    timings_ms = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("call", "number", name="turn_once")]

    def __str__(self) -> str:
        return f"Turn {self.number} of call {self.call_id}"
