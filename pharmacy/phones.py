"""Phone numbers, stored in one form: +91 and the national number."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models


def normalise_phone(text: str) -> str:
    """Accepts a number as people write it: with 0, 91, +91, spaces or dashes."""
    import phonenumbers  # slow to load, and most commands never need it

    try:
        number = phonenumbers.parse(text, "IN")
    except phonenumbers.NumberParseException:
        number = None
    if number is None or number.extension or not phonenumbers.is_valid_number(number):
        raise ValidationError(f"“{text}” is not a valid phone number", code="invalid")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def as_dialled(phone: str) -> str:
    """A stored number as people in India write it. A landline cannot be rung without its 0."""
    import phonenumbers

    if not phone.startswith("+91") or len(phone) != 13:
        return phone
    number = phonenumbers.parse(phone)
    if phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.FIXED_LINE:
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return f"{phone[3:8]} {phone[8:]}"


class PhoneField(models.CharField):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"max_length": 20, **kwargs})

    def clean(self, value: Any, model_instance: models.Model | None) -> Any:
        return super().clean(value and normalise_phone(value), model_instance)
