"""The ways out. Each blocks, has a deadline, and raises RefusedError or OutcomeUnknownError."""

import smtplib
import threading
from typing import NamedTuple

from django.conf import settings
from django.core.mail import EmailMessage, mailers

from calls.models import Notification
from calls.routes import notice_routes
from calls.vendors import active_carrier, carrier_is_real, carrier_problems
from telephony.carrier import Carrier, OutcomeUnknownError, Refusal, RefusedError, SmsSender

Route, Status = Notification.Route, Notification.Status

# Two threads that import one library at once can each be given half of it.
_loading = threading.Lock()


class Handed(NamedTuple):
    status: Notification.Status
    sid: str = ""
    detail: str = ""


def send(notice: Notification) -> Handed:
    if not notice.to:
        raise RefusedError(Refusal.ACCOUNT, "Nobody is set to receive it.")
    if notice.rehearsal:
        return _rehearse(notice)
    if why := only_records(notice.route):
        return Handed(Status.RECORDED, detail=why)
    if problems := route_problems(notice.route, notice.purpose):
        raise RefusedError(Refusal.ACCOUNT, " ".join(problems))
    if notice.route == Route.EMAIL:
        _email(notice)
        return Handed(Status.SENT)
    if notice.route == Route.CALL:
        return Handed(Status.SENT, _carrier().dial(notice.to, notice_routes(notice.pk)))
    with _loading:
        sender = _sms_sender(notice.purpose)
    return Handed(Status.SENT, sender.send(notice.to, notice.text))


def only_records(route: str) -> str:
    """Why nothing leaves the shop by this route; empty when something does."""
    if route == Route.SMS and settings.SMS_ROUTE == "record":
        return "SMS is only recorded, as SMS_ROUTE is not set."
    if route == Route.CALL and not carrier_is_real():
        return "No phone rings, as the carrier is simulated."
    return ""


def route_problems(route: str, purpose: str) -> list[str]:
    if route == Route.CALL:
        return carrier_problems()
    if route == Route.EMAIL:
        host = settings.MAILERS["default"].get("OPTIONS", {}).get("host")
        needs = {"EMAIL_URL": host, "EMAIL_FROM": settings.DEFAULT_FROM_EMAIL}
    elif settings.SMS_ROUTE == "twilio":
        names = ("account_sid", "auth_token", "from_number")
        needs = {f"TWILIO_{name.upper()}": settings.TWILIO.get(name) for name in names}
    elif settings.SMS_ROUTE == "exotel":
        needs = {
            "EXOTEL_ACCOUNT_SID": settings.EXOTEL_ACCOUNT.get("sid"),
            "EXOTEL_API_KEY": settings.EXOTEL_ACCOUNT.get("api_key"),
            "EXOTEL_API_TOKEN": settings.EXOTEL_ACCOUNT.get("api_token"),
            "EXOTEL_SMS_SENDER": settings.EXOTEL_SMS.get("sender"),
            "EXOTEL_DLT_ENTITY_ID": settings.EXOTEL_SMS.get("entity_id"),
            f"“{purpose}” in EXOTEL_DLT_TEMPLATES": settings.EXOTEL_DLT_TEMPLATES.get(purpose),
        }
    elif settings.SMS_ROUTE == "record":
        needs = {}
    else:
        return [f"SMS_ROUTE is “{settings.SMS_ROUTE}”; choose one of record, twilio, exotel."]
    return [f"{name} is not set." for name, value in needs.items() if not value]


def _rehearse(notice: Notification) -> Handed:
    if notice.route == Route.CALL and not carrier_is_real() and settings.SIMULATOR_URL:
        sid = _carrier().dial(notice.to, notice_routes(notice.pk))
        return Handed(Status.SENT, sid, "On the simulated carrier.")
    return Handed(Status.RECORDED, detail="Simulated calls and sample customers reach nobody.")


def _carrier() -> Carrier:
    with _loading:
        return active_carrier()


def _sms_sender(purpose: str) -> SmsSender:
    if settings.SMS_ROUTE == "twilio":
        from telephony.twilio.sms import TwilioSms

        return TwilioSms(**settings.TWILIO)
    from telephony.exotel.account import ExotelAccount
    from telephony.exotel.sms import ExotelSms

    keys, template = settings.EXOTEL_ACCOUNT, settings.EXOTEL_DLT_TEMPLATES[purpose]
    return ExotelSms(ExotelAccount(**keys), template_id=template, **settings.EXOTEL_SMS)


def _email(notice: Notification) -> None:
    """A server's own words are dropped, because they quote addresses."""
    subject, server = notice.text.partition(". ")[0], mailers.default
    try:
        server.open()
    except smtplib.SMTPAuthenticationError:
        raise RefusedError(Refusal.ACCOUNT, "The mail server refused the login.") from None
    except OSError as error:
        cause = f"The mail server is out of reach ({type(error).__name__})."
        raise RefusedError(Refusal.TEMPORARY, cause) from None
    try:
        with server:
            server.send_messages([EmailMessage(subject, notice.text, to=[notice.to])])
    except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused) as error:
        cause = f"The mail server refused it ({type(error).__name__})."
        raise RefusedError(_smtp_refusal(error), cause) from None
    except OSError as error:
        raise OutcomeUnknownError(f"The mail server went quiet ({type(error).__name__}).") from None


def _smtp_refusal(error: smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused) -> Refusal:
    """A code below 500 means "try later", as from a busy or greylisting server."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, _)] = error.recipients.values()
    else:
        code = error.smtp_code
    return Refusal.TEMPORARY if code < 500 else Refusal.ACCOUNT
