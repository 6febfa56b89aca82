from xml.etree.ElementTree import fromstring

import pytest
from twilio.request_validator import RequestValidator

from agent.language import LANGUAGES
from agent.language.phrasebook import phrasebook
from calls import lifecycle, vendors
from calls.models import Call
from calls.routes import stream_token
from pharmacy.models import Callback, Customer
from tests.factories import make_customer

pytestmark = pytest.mark.usefixtures("shop", "twilio")
ACCOUNT = "AC" + "0" * 32


@pytest.fixture
def call(db):
    customer = make_customer()
    return Call.objects.create(customer=customer, phone=customer.phone, carrier="twilio", sid="CA1")


@pytest.fixture
def post(client):
    def send(path, token="test-token", origin="https://shop.example", **fields):
        fields = {"CallSid": "CA1", "AccountSid": ACCOUNT, **fields}
        signature = RequestValidator(token).compute_signature(origin + path, fields)
        return client.post(path, fields, headers={"X-Twilio-Signature": signature})

    return send


@pytest.mark.parametrize("carrier", ["twilio", "exotel", "simulated", "other"])
@pytest.mark.parametrize("kind", ["status", "notice", "incoming", "transfer"])
@pytest.mark.parametrize("method", ["get", "post"])
def test_an_unsigned_webhook_gets_403_without_a_query(
    client, django_assert_num_queries, carrier, kind, method
):
    with django_assert_num_queries(0):
        assert getattr(client, method)(f"/telephony/{carrier}/{kind}").status_code == 403


def test_the_signature_is_checked_against_the_public_url(call, post):
    path = f"/telephony/twilio/status?call={call.pk}"
    assert post(path, origin="http://testserver", CallStatus="busy").status_code == 403
    assert post(path, token="another", CallStatus="busy").status_code == 403
    assert Call.objects.get().status == "queued"
    assert post(path, CallStatus="busy").status_code == 200
    assert Call.objects.get().status == "busy"


def test_a_webhook_that_outruns_the_dial_gives_the_call_its_sid(call, post):
    Call.objects.update(sid="")
    post(f"/telephony/twilio/status?call={call.pk}", CallStatus="ringing")
    assert Call.objects.values_list("sid", "status").get() == ("CA1", "ringing")


def test_another_calls_status_changes_nothing(call, post):
    post(f"/telephony/twilio/status?call={call.pk}", CallSid="CA2", CallStatus="busy")
    assert Call.objects.get().status == "queued"


def test_a_machine_verdict_is_left_for_the_conversation_to_weigh(call, post):
    post(f"/telephony/twilio/status?call={call.pk}", AnsweredBy="machine_start")
    assert Call.objects.live().get().end_request == "machine"


def test_a_customer_who_rings_in_is_recognised_and_a_replay_is_refused(post):
    customer = make_customer()
    answer = post("/telephony/twilio/incoming", From=customer.phone)
    call = Call.objects.get(customer=customer, inbound=True)
    assert stream_token(call.pk) in answer.text
    lifecycle.end_call(call_id=call.pk)
    assert post("/telephony/twilio/incoming", From=customer.phone).status_code == 403
    assert Call.objects.count() == 1


@pytest.mark.parametrize(("result", "status"), [("completed", "done"), ("no-answer", "pending")])
def test_a_transfer_is_a_callback_unless_the_counter_picks_up(call, post, result, status):
    lifecycle.begin_hand_over(call=call)
    post(f"/telephony/twilio/transfer?call={call.pk}", DialCallStatus=result)
    assert Callback.objects.get().status == status


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_caller_whom_the_counter_missed_is_told_so_in_their_language(call, post, language):
    Customer.objects.update(language=language)
    lifecycle.begin_hand_over(call=call)
    path = f"/telephony/twilio/transfer?call={call.pk}"
    say, hang_up = fromstring(post(path, DialCallStatus="no-answer").text)
    assert (say.tag, say.get("language"), hang_up.tag) == ("Say", f"{language}-IN", "Hangup")
    assert phrasebook(language).word("staff_will_call").spoken in say.text
    assert "<Say" not in post(path, DialCallStatus="completed").text


def test_a_replayed_status_is_refused_before_it_changes_anything(call, post):
    path = f"/telephony/twilio/status?call={call.pk}"
    assert post(path, AnsweredBy="machine_start").status_code == 200
    Call.objects.update(end_request="")
    assert post(path, AnsweredBy="machine_start").status_code == 403
    assert Call.objects.get().end_request == ""


def test_a_replayed_transfer_does_not_close_a_callback_that_staff_reopened(call, post):
    lifecycle.begin_hand_over(call=call)
    path = f"/telephony/twilio/transfer?call={call.pk}"
    assert post(path, DialCallStatus="completed").status_code == 200
    Callback.objects.update(status="pending")
    assert post(path, DialCallStatus="completed").status_code == 403
    assert Callback.objects.get().status == "pending"


def test_each_step_of_an_exotel_transfer_is_taken_once(call, client, settings):
    settings.CARRIER, settings.EXOTEL_CALLS = "exotel", {"caller_id": "04400000000", "flow_id": "1"}
    settings.EXOTEL_ACCOUNT = {"sid": "s", "api_key": "k", "api_token": "t"}
    Call.objects.update(carrier="exotel")
    lifecycle.begin_hand_over(call=call)
    urls = vendors.active_carrier().flow_urls("")
    steps = ["Passthru after Voicebot", "Passthru after the counter answered"]
    answers = [client.get(f"{urls[step]}&CallSid=CA1").status_code for step in steps * 2]
    assert answers == [200, 302, 403, 403]
    assert Callback.objects.get().status == "done"


def test_a_replayed_notice_status_is_refused(db, post):
    answers = [post("/telephony/twilio/notice?call=1", CallStatus="busy") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [200, 403]


def test_a_replayed_ring_does_not_bring_back_an_erased_caller(post):
    customer = make_customer()
    post("/telephony/twilio/incoming", From=customer.phone)
    customer.delete()
    assert post("/telephony/twilio/incoming", From=customer.phone).status_code == 403
    assert not Call.objects.exists()


def test_an_oversized_webhook_is_refused_even_if_signed(call, post):
    assert post("/telephony/twilio/status", CallStatus="busy", Pad="x" * 70_000).status_code == 403
