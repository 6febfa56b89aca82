"""Speech as the answer to a web request."""

from collections.abc import Sequence

from asgiref.sync import async_to_sync
from django.http import HttpResponse

from agent.dialogue.turn import Phrase
from calls.vendors import speech_vendors


def wav_response(phrases: Sequence[Phrase], *, language: str, slow: bool) -> HttpResponse:
    """It may name a customer's medicines, so no cache may keep it. Raises VendorError."""
    from calls.talk.clips import speak_as_wav  # numpy would slow every command that checks URLs

    voice = speech_vendors().voice
    wav = async_to_sync(speak_as_wav)(voice, phrases, language=language, slow=slow)
    return HttpResponse(wav, content_type="audio/wav", headers={"Cache-Control": "no-store"})
