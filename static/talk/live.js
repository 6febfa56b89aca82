// A call by microphone through the server's recogniser: the same turn-taking as on the phone.

const RATE = 8000;

export class LiveTalk {
  #screen;
  #speaker;
  #socket;
  #microphone;
  #path;
  #showProblem;
  #showListening;

  constructor(screen, speaker, { path, showProblem, showListening = () => {} }) {
    this.#screen = screen;
    this.#speaker = speaker;
    this.#path = path;
    this.#showProblem = showProblem;
    this.#showListening = showListening;
  }

  async start({ customer_id, mode, save }) {
    const capture = await this.#openMicrophone();
    if (this.#screen.ended) return this.#finish();
    const query = new URLSearchParams({ customer: customer_id, mode: mode ?? "", save });
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${this.#path}?${query}`);
    this.#socket = Object.assign(socket, { binaryType: "arraybuffer" });
    capture.port.onmessage = ({ data }) => this.#send(data);
    socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#obey(JSON.parse(data)) : this.#play(data);
    socket.onclose = () => {
      if (!this.#screen.ended) this.#showProblem("The connection was lost or refused. Reload the page.");
      this.#finish();
    };
  }

  hangUp() {
    this.#speaker.clear();
    if (this.#socket?.readyState === WebSocket.OPEN) return this.#send("end");
    this.#socket?.close();
    this.#finish();
  }

  async #openMicrophone() {
    const audio = { echoCancellation: true, noiseSuppression: false, channelCount: 1 };
    this.#microphone = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => {
      throw new Error("The microphone cannot be used. Allow it for this site, or start by typing.");
    });
    const context = this.#speaker.context;
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    // Without these, sound above 4 kHz would fold down into the speech.
    const lowPass = () => new BiquadFilterNode(context, { frequency: 3600, Q: -3 });
    const source = context.createMediaStreamSource(this.#microphone);
    source.connect(lowPass()).connect(lowPass()).connect(capture);
    return capture;
  }

  #send(frame) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  #play(pcm) {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    this.#speaker.play(buffer);
    this.#showListening(false);
  }

  // A turn arrives while it is still playing, and a yes that cuts into a read-back confirms nothing.
  async #mark(name) {
    if (!(await this.#speaker.finished())) return;
    this.#send(`played ${name}`);
    if (this.#speaker.silent && !this.#screen.ended) this.#showListening(true);
  }

  async #obey(message) {
    switch (message.type) {
      case "started":
        return this.#screen.started(message.call_id);
      case "heard":
        return this.#screen.heard(message.text);
      case "turn":
        this.#screen.turn(message.turn);
        return this.#screen.prompt("Microphone on.");
      case "mark":
        return this.#mark(message.name);
      case "clear":
        return this.#speaker.clear();
      case "ended":
        return this.#finish();
      case "error":
        return this.#showProblem(message.detail);
    }
  }

  #finish() {
    for (const track of this.#microphone?.getTracks() ?? []) track.stop();
    this.#screen.end();
  }
}
