// A conversation of whole messages: typed, or dictated through the browser's own recognition.

import { json, request } from "./api.js";
import { byId, showProblem } from "./screen.js";

export const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;

export class TypedTalk {
  #screen;
  #speaker;
  #dictating;
  #recognition = null;
  #shown = null; // the conversation, as of the turn on screen
  #sending = Promise.resolve();

  constructor(screen, speaker, { dictating }) {
    this.#screen = screen;
    this.#speaker = speaker;
    this.#dictating = dictating;
  }

  async start(choices) {
    byId("listen").hidden = !this.#dictating;
    byId("listen").onclick = () => this.#listen();
    byId("message").value = "";
    byId("message").oninput = () => this.#stopListening();
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    await (this.#sending = json("conversations", choices).then((first) => this.#show(first)));
    byId("composer").hidden = false;
    if (!this.#dictating) byId("message").focus();
  }

  async hangUp() {
    await this.#sending;
    this.#quieten();
    this.#show(await json(`conversations/${this.#shown.id}/end`, {}));
  }

  #submit() {
    const text = byId("message").value.trim();
    // While a reply is on its way, a second message would answer a turn that nobody has seen.
    if (text && !byId("send").disabled) this.#sending = this.#send(text);
  }

  async #send(text) {
    const { id, turn_number } = this.#shown;
    this.#quieten();
    showProblem("");
    byId("send").disabled = true;
    byId("message").value = "";
    this.#screen.status("The agent is thinking…");
    try {
      const next = await json(`conversations/${id}/messages`, { text, reply_to: turn_number });
      this.#screen.heard(text);
      this.#show(next);
    } catch (error) {
      byId("message").value ||= text;
      this.#screen.prompt("Not sent.");
      showProblem(error.status === 404 ? "The conversation was idle for too long." : error.message);
      if (error.status === 404) this.#screen.end();
      if (error.status === 409) await json(`conversations/${id}`).then((latest) => this.#show(latest), () => {});
    } finally {
      byId("send").disabled = false;
    }
  }

  #show(conversation) {
    if (conversation.turn_number === this.#shown?.turn_number) return;
    this.#shown = conversation;
    this.#screen.started(conversation.call_id);
    this.#screen.turn(conversation.turn);
    this.#screen.prompt("Your turn.");
    if (conversation.ended) this.#screen.end();
    if (conversation.turn.assistant_speech) this.#speak(conversation);
  }

  async #speak(conversation) {
    const current = () => conversation === this.#shown && !byId("send").disabled;
    try {
      const wav = await request(`conversations/${conversation.id}/speech`);
      const sound = await this.#speaker.context.decodeAudioData(await wav.arrayBuffer());
      if (!current() || this.#recognition) return;
      this.#speaker.play(sound);
      if (!(await this.#speaker.finished())) return;
    } catch (error) {
      if (current()) showProblem(`The reply could not be spoken. ${error.message}`);
    }
    // Only now, or the browser would take the agent's own words for the answer.
    if (current() && this.#dictating && !conversation.ended && !byId("message").value) this.#listen();
  }

  #listen() {
    this.#quieten();
    const lang = `${this.#shown.language}-IN`;
    const recognition = Object.assign(new Recognition(), { lang, interimResults: true });
    let finished = false;
    recognition.onresult = ({ results }) => {
      byId("message").value = Array.from(results, (result) => result[0].transcript).join(" ");
      finished = results[results.length - 1].isFinal;
    };
    recognition.onerror = ({ error }) => {
      if (error !== "no-speech") showProblem(`The browser could not listen (${error}). Type instead.`);
    };
    recognition.onend = () => {
      this.#recognition = null;
      if (finished && byId("message").value.trim()) this.#submit();
      else this.#screen.prompt("Press the microphone, or type.");
    };
    recognition.onaudiostart = () => this.#screen.prompt("Listening.");
    this.#recognition = recognition;
    this.#screen.prompt("Opening the microphone.");
    recognition.start();
  }

  #stopListening() {
    if (!this.#recognition) return;
    Object.assign(this.#recognition, { onaudiostart: null, onresult: null, onerror: null, onend: null }).abort();
    this.#recognition = null;
    this.#screen.prompt("Your turn.");
  }

  #quieten() {
    this.#stopListening();
    this.#speaker.clear();
  }
}
