// Ordering by voice where the shop has no recogniser, so the browser's own does the hearing.

export const byId = (id) => document.getElementById(id);
export const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
export const showListening = (on) => (byId("listening").hidden = !on);

const TALK = `${location.pathname}/talk`;

async function send(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(`Refused with ${response.status}`);
  return response;
}

const post = (path, fields) => send(path, { method: "POST", body: new URLSearchParams(fields) });

// True if it played to its end.
export async function playFrom(path, speaker) {
  const wav = await (await send(path)).arrayBuffer();
  speaker.play(await speaker.context.decodeAudioData(wav));
  return speaker.finished();
}

export class DictatedTalk {
  #screen;
  #speaker;
  #showProblem;
  #recognition;

  constructor(screen, speaker, showProblem) {
    this.#screen = screen;
    this.#speaker = speaker;
    this.#showProblem = showProblem;
  }

  async start() {
    await this.#show(await post(TALK));
  }

  async hangUp() {
    this.#screen.end();
    this.#recognition?.abort();
    this.#speaker.clear();
    await post(`${TALK}/end`).catch(this.#showProblem);
  }

  // It listens only after the turn has played, so a yes answers a read-back that was heard.
  async #show(response) {
    const turn = await response.json();
    if (this.#screen.ended) return;
    this.#screen.turn({ assistant_speech: turn.speech });
    if (turn.ended) this.#screen.end();
    const played = turn.speech && (await playFrom(`${TALK}/${turn.id}`, this.#speaker));
    if ((played || !turn.speech) && !this.#screen.ended) this.#listen(turn);
  }

  #listen(turn) {
    const recognition = Object.assign(new Recognition(), { lang: `${turn.language}-IN` });
    let text = "";
    recognition.onresult = ({ results }) => {
      text = Array.from(results, (result) => result[0].transcript).join(" ").trim();
    };
    recognition.onerror = ({ error }) => ["no-speech", "aborted"].includes(error) || this.#showProblem();
    // The microphone takes a moment to open, and a short yes said before then is lost.
    recognition.onaudiostart = () => showListening(!this.#screen.ended);
    recognition.onend = () => {
      showListening(false);
      if (this.#screen.ended) return;
      if (!text) return Object.assign(byId("again"), { hidden: false, onclick: () => this.#listen(turn) });
      this.#screen.heard(text);
      post(`${TALK}/${turn.id}/${turn.number}`, { text })
        .then((response) => this.#show(response))
        .catch(this.#showProblem);
    };
    byId("again").hidden = true;
    (this.#recognition = recognition).start();
  }
}
