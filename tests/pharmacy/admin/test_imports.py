import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from pharmacy.imports.uploads import KEPT_SECONDS, remove_stale_uploads
from pharmacy.models import BlockedNumber, Customer, Medicine, Sale
from tests.factories import make_medicine

CUSTOMERS = "name,phone\n<b>Meena</b>,9000000001\nRavi,123\n"


@pytest.fixture(autouse=True)
def waiting(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: list(tmp_path.glob("*/*"))


def upload(client, kind, text):
    file = SimpleUploadedFile("list.csv", text.encode())
    return client.post(reverse(f"admin:import_{kind}"), {"file": file})


def log_in(client, users, *codenames):
    user = users.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    client.force_login(user)


def test_an_upload_waits_encrypted_until_it_is_imported(admin_client, waiting):
    url = upload(admin_client, "customers", CUSTOMERS).url
    page = admin_client.get(url).text
    assert "&lt;b&gt;Meena" in page
    assert "Row 3: Ravi" in page
    assert not Customer.objects.exists()
    assert b"9000000001" not in waiting()[0].read_bytes()
    assert "Imported list.csv" in admin_client.post(url).text
    assert Customer.objects.count() == 1
    assert waiting() == []
    assert admin_client.post(url).url == reverse("admin:import_customers")


def test_refusals_can_be_saved_when_no_row_is_taken(admin_client):
    url = upload(admin_client, "customers", "name,phone,dnd\n,9000000001,yes\n").url
    assert "Save 1 refusal" in admin_client.get(url).text
    assert "Imported list.csv" in admin_client.post(url).text
    assert BlockedNumber.objects.get().phone == "+919000000001"


def test_cancelled_and_abandoned_uploads_are_removed(admin_client, waiting, time_machine):
    admin_client.post(upload(admin_client, "customers", CUSTOMERS).url, {"cancel": ""})
    upload(admin_client, "customers", CUSTOMERS)
    [file] = waiting()
    time_machine.move_to(file.stat().st_mtime + KEPT_SECONDS + 1)
    remove_stale_uploads()
    assert waiting() == []
    assert not Customer.objects.exists()


def test_columns_and_answers_are_chosen_in_the_preview(admin_client):
    url = upload(admin_client, "medicines", "Thing,Per,Left\nDolo,20,2.5\n").url
    assert "No name or code column" in admin_client.post(url).text
    url += "?column_name=1&column_pack=2&column_stock=3"
    assert [field.name for field in admin_client.get(url).context["asked"]] == ["decimals"]
    admin_client.post(url + "&decimals=loose")
    assert list(Medicine.objects.values_list("name", "stock", "loose")) == [("Dolo", 2, 5)]


def test_an_unreadable_upload_is_explained_and_not_kept(admin_client, waiting):
    url = upload(admin_client, "medicines", "PK\x03\x04").url
    assert "damaged" in admin_client.get(url, follow=True).text
    assert waiting() == []


@pytest.mark.parametrize("permission", ["add_customer", "change_customer"])
def test_importing_needs_both_add_and_change(client, django_user_model, permission):
    log_in(client, django_user_model, permission)
    assert upload(client, "customers", CUSTOMERS).status_code == 403


def test_an_upload_belongs_to_whoever_made_it(admin_client, client, django_user_model):
    url = upload(admin_client, "customers", CUSTOMERS).url
    log_in(client, django_user_model, "add_customer", "change_customer")
    assert client.post(url).status_code == 302
    assert not Customer.objects.exists()


def test_sales_add_customers_only_for_those_who_may(client, django_user_model):
    make_medicine(code="1")
    log_in(client, django_user_model, "add_sale", "change_sale")
    url = upload(client, "sales", "date,phone,name,code,qty\n3/4/20,9000000001,Meena,1,2").url
    assert "may not add customers" in client.post(url).text
    assert not Sale.objects.exists()
