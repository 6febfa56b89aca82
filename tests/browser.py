"""How tests start Chromium, so that it contacts nothing but the server under test."""

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Chromium's own recognition would contact Google, so every page gets this in its place.
STAND_IN_RECOGNITION = """
window.SpeechRecognition = window.webkitSpeechRecognition = class {
  start() {
    // As in a browser, the microphone opens only after a moment.
    this.opening = setTimeout(() => { window.listening = this; this.onaudiostart?.(); }, 50);
  }
  abort() { clearTimeout(this.opening); window.listening = null; }
  hear(transcript) {
    window.listening = null;
    this.onresult({ results: [Object.assign([{ transcript }], { isFinal: true })] });
    this.onend();
  }
};
"""
