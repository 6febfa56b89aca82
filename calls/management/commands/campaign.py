from argparse import ArgumentParser
from collections import Counter
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from calls.dialling.campaigns import start_campaign
from calls.dialling.rules import why_not_now
from pharmacy.commands import ShopCommand
from pharmacy.models.customers import Customer, Mode

LEFT_OUT = "Left out {count} whom an earlier call reached. Add --all to ring them in a new round."


class Command(ShopCommand):
    help = "Queue a call to every pending customer. A running `serve` places them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="a new round: every customer")
        parser.add_argument("--mode", choices=Mode.values, default="")
        parser.add_argument("--name", default="")

    def handle(self, **options: Any) -> None:
        customers = Customer.objects.named()
        left_out = ""
        if not options["all"]:
            if count := customers.exclude(status=Customer.Status.PENDING).count():
                left_out = LEFT_OUT.format(count=count)
            customers = customers.filter(status=Customer.Status.PENDING)
        try:
            campaign, plan = start_campaign(
                customers=customers, name=options["name"][:100], mode=options["mode"]
            )
        except ValidationError as refusal:
            raise ValidationError(f"{refusal.message} {left_out}".strip()) from None
        self.stdout.write(f"Queued {len(plan.ring)} calls in “{campaign}”.")
        for why, count in Counter(why for _, why in plan.skipped).most_common():
            self.stdout.write(f"Skipped {count}: {why}.")
        if left_out:
            self.stdout.write(left_out)
        samples_only = all(customer.is_sample for customer in plan.ring)
        for cause in why_not_now(timezone.now(), any_hour=samples_only):
            self.say(cause)
