"""Messages that we start, and staff's corrections. Each is stored once, and then sent."""

import logging
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from agent.language.latin import readable_in
from agent.language.phrasebook import phrasebook
from calls.dialling.queue import lock_queue
from calls.messaging import wording
from calls.messaging.clients import service_problems
from calls.messaging.consent import why_not_now, why_not_send
from calls.messaging.occasions import Occasion, detail_of, occasions
from calls.messaging.people import customers_on
from calls.models import Chat, Message, Messaging, Notification
from calls.models.messages import Channel
from calls.outbox.sending import send_sms
from pharmacy.models import Customer, Shop

logger = logging.getLogger(__name__)
Purpose, Status = Message.Purpose, Message.Status

NEWS_FOR = timedelta(hours=36)  # outlasts the longest night, and a short outage
MOST_A_ROUND = 20
LONGEST_CORRECTION = 600
NEVER_LEFT = (Status.CANCELLED, Status.FAILED)


def may_start(now: datetime) -> bool:
    rules = Messaging.objects.first()
    return rules is not None and not why_not_now(rules, now)


def start_messages() -> None:
    """What happens in the quiet hours is found by the first round after them."""
    now, rules = timezone.now(), Messaging.load()
    if why_not_now(rules, now):
        return
    since = max(rules.on_since, now - NEWS_FOR)
    found = {_key(each): each for each in occasions(since) if getattr(rules, each.purpose)}
    told = Message.objects.in_bulk(found, field_name="key")
    for occasion in [each for key, each in found.items() if key not in told][:MOST_A_ROUND]:
        try:
            _tell(occasion, rules)
        except Exception:
            logger.exception("The message “%s” is left for the next round", _key(occasion))


def _key(occasion: Occasion) -> str:
    return f"{occasion.purpose} {occasion.customer.pk} {occasion.subject}"


@transaction.atomic
def _tell(occasion: Occasion, rules: Messaging) -> None:
    lock_queue()  # so that two workers cannot both take a phone's last message of the day
    if Message.objects.filter(key=_key(occasion)).exists():
        return
    customer, channel = occasion.customer, occasion.customer.message_consent.channel
    # A shared phone has other readers, and an SMS shows on a locked screen.
    private = channel != Channel.SMS and customers_on(customer.phone) == [customer]
    detail = detail_of(occasion, name_medicines=private)
    message = _compose(customer, channel, occasion.purpose, detail)
    message.key = _key(occasion)
    if occasion.simulated or customer.is_sample:
        message.status = Status.RECORDED
        message.detail = "Simulated calls and sample customers reach nobody."
    elif why := why_not_send(message) or _over_the_limit(customer, rules) or _address(message):
        message.status, message.detail = Status.CANCELLED, why
    _dispatch(message)


@transaction.atomic
def send_correction(*, to: Message, text: str, by: User) -> Message:
    """A member of staff's own words, by the channel of the message that they correct or answer."""
    if not 0 < len(text := text.strip()) <= LONGEST_CORRECTION:
        raise ValidationError(f"Write 1 to {LONGEST_CORRECTION} characters.")
    if to.status == Status.RECORDED or to.customer.is_sample:
        raise ValidationError("That message reached nobody, so there is nothing to correct.")
    message = _compose(to.customer, to.channel, Purpose.CORRECTION, text)
    message.chat, message.corrects, message.author = to.chat, to, by.get_username()
    if why := why_not_send(message) or _address(message):
        raise ValidationError(f"It was not sent. {why}")
    latest = Message.objects.filter(corrects=to).exclude(status__in=NEVER_LEFT).last()
    if latest and latest.text == message.text:
        raise ValidationError("That correction has been sent already.")
    _dispatch(message)
    return message


def _compose(customer: Customer, channel: str, purpose: Message.Purpose, detail: str) -> Message:
    language = customer.language
    shop = Shop.load().name or phrasebook(language).words["unnamed_shop"]
    values = {"name": customer.name or "🙏", "shop": shop, "detail": detail}
    values = {slot: readable_in(language, value) for slot, value in values.items()}
    template = wording.template(purpose, channel, language)
    return Message(
        customer=customer,
        channel=channel,
        purpose=purpose,
        text=template.format_map(values),
        content={
            "template": wording.template_name(purpose, language),
            "variables": [values[slot] for slot in wording.slots_of(template)],
        },
    )


def _address(message: Message) -> str:
    """Find its chat, or say why there is none."""
    customer = message.customer
    if message.channel == Channel.SMS:
        return ""
    if (problems := service_problems(message.channel)) or message.chat:
        return " ".join(problems)
    if message.channel == Channel.WHATSAPP:
        message.chat = Chat.objects.get_or_create(
            channel=Channel.WHATSAPP,
            address=customer.phone,
            defaults={"phone": customer.phone, "customer": customer},
        )[0]
    else:
        message.chat = Chat.objects.filter(channel=message.channel, phone=customer.phone).first()
    return "" if message.chat else "They have not shared their contact with the Telegram bot."


def _over_the_limit(customer: Customer, rules: Messaging) -> str:
    sent = Message.objects.filter(customer__phone=customer.phone, purpose__in=Message.AUTOMATIC)
    sent = sent.exclude(status__in=[*NEVER_LEFT, Status.RECORDED])
    for days, most, period in ((1, rules.a_day, "day"), (7, rules.a_week, "week")):
        if sent.filter(created_at__gt=timezone.now() - timedelta(days)).count() >= most:
            return f"Their phone has had its {most} for the {period}."
    return ""


def _dispatch(message: Message) -> None:
    """The web process sends what is queued in a chat; an SMS is the outbox's from here on."""
    if message.status == Status.QUEUED and message.channel == Channel.SMS:
        customer, template = message.customer, message.content["template"]
        message.status = Status.HANDLED
        message.sms = send_sms(
            to=customer.phone, text=message.text, purpose=template, customer=customer
        )
    message.save()


def follow_sms() -> None:
    """Copy the last attempt's result, once the outbox has finished with it."""
    ongoing = (Notification.Status.QUEUED, Notification.Status.SENDING)
    handed = Message.objects.filter(status=Status.HANDLED, channel=Channel.SMS)
    for pk, key in handed.values_list("pk", "sms__key"):
        last = Notification.objects.filter(key=key).order_by("attempt").last()
        if last and last.status not in ongoing:
            handed.filter(pk=pk).update(status=last.status, detail=last.detail)
