import io
import json

import pytest
from django.core.management import CommandError, call_command

from agent.vendors.recordings import to_wav
from telephony import g711
from tests.factories import make_medicine
from tests.fakes.speech import silence, tone
from tests.fakes.talking import sarvam_on_a_thread
from tests.server import free_port

SAID = "டெல்மா நாப்பது ரெண்டு அட்டை"


@pytest.fixture
def run(db, tmp_path):
    make_medicine("Telma 40")
    make_medicine("Telma 80")

    def command(manifest, *options):
        if manifest is not None:
            (tmp_path / "manifest.csv").write_text(manifest, "utf-8-sig", newline="\r\n")
        call_command(
            "benchmark_stt", tmp_path, *options, stdout=io.StringIO(), stderr=io.StringIO()
        )
        return json.loads((tmp_path / "report/report.json").read_text("utf-8"))

    return command


def values(recogniser):
    return {name: estimate["value"] for name, estimate in recogniser["measures"].items()}


def test_script_and_numerals_are_errors_only_before_normalising(run):
    report = run(f"File,Text,latin\n\na.wav,{SAID},Telma 40 2 அட்டை.\n", "--from-text")
    figures = values(report["recognisers"]["latin"])
    assert figures["wer"] == 0.75
    assert (figures["normalised_wer"], figures["normalised_cer"]) == (0, 0)
    assert figures["lines_right"] == 1


def test_one_wrong_word_is_a_wrong_medicine(run):
    rows = f"a,{SAID},டெல்மா எண்பது ரெண்டு அட்டை,{SAID}\nb,{SAID},,{SAID}\n"
    report = run(f"file,text,poor,exact\n{rows}", "--from-text")
    poor = report["recognisers"]["poor"]
    assert (values(poor)["wer"], values(poor)["lines_right"]) == (5 / 8, 0)
    assert poor["wrong_products"] == 1
    assert {"said": "நாப்பது", "heard": "எண்பது", "times": 1} in poor["confusions"]
    assert report["differences"]["poor − exact"]["wer"] == {"value": 5 / 8, "low": 0.25, "high": 1}
    assert (poor["latency_ms"], poor["rupees"]) == ({}, None)


def test_characters_are_counted_one_by_one(run):
    report = run("file,text,a\n1,kitten,sitting\n", "--from-text")
    assert report["recognisers"]["a"]["measures"]["cer"]["value"] == 0.5


def test_a_recognisers_name_stays_text(run, tmp_path):
    run(f"file,text,<script>\na,{SAID},{SAID}\n", "--from-text")
    for name in ("report.html", "plot.svg"):
        assert "&lt;script&gt;" in (tmp_path / "report" / name).read_text("utf-8")


def test_every_recogniser_is_run_and_one_that_is_down_gets_no_figure(run, tmp_path, settings):
    (tmp_path / "a.wav").write_bytes(to_wav(tone(0.6) + silence(0.6), g711))
    with sarvam_on_a_thread() as sarvam:
        sarvam.hearing.script.append(SAID)
        settings.RECOGNISERS = ["google", "sarvam"]
        settings.GOOGLE = {"project": "p", "recogniser_endpoint": f"http://127.0.0.1:{free_port()}"}
        settings.SARVAM = {"key": sarvam.settings().key, "endpoint": sarvam.url}
        [(name, heard)] = run(f"file,text\na.wav,{SAID}\n")["recognisers"].items()
    assert (name, values(heard)["wer"], heard["rupees"]) == ("sarvam", 0, 0.01)
    assert set(heard["latency_ms"]) == {"median", "p95"}
    assert f"a.wav,{SAID},{SAID}" in (tmp_path / "report/manifest.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("manifest", "options", "cause"),
    [
        (None, [], "cannot be read"),
        ("file;text\na;b\n", [], "comma-separated"),
        ("file,text\n", [], "between 1 and"),
        ("file,text\na,\n", [], "Row 2 .* no words"),
        ("file,text\na,one, two\n", [], "too many cells"),
        ("file,text\na,one\n", [], "No recogniser is set"),
        ("file,text\na,one\n", ["--from-text"], "needs a column"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, manifest, options, cause):
    with pytest.raises(CommandError, match=cause):
        run(manifest, *options)


def test_the_report_never_overwrites_the_manifest(run, tmp_path):
    with pytest.raises(CommandError, match="would overwrite"):
        run("file,text,theirs\na.wav,one,won\n", "--out", tmp_path / "report/..")
