// A customer's own page: their list aloud, and ordering by voice. The order button needs no script.

import { LiveTalk } from "../talk/live.js";
import { Speaker } from "../talk/speaker.js";
import { DictatedTalk, Recognition, byId, playFrom, showListening } from "./dictated.js";

const screen = {
  ended: false,
  started() {},
  heard: (text) => Object.assign(byId("heard"), { textContent: text, hidden: false }),
  turn: (turn) => (byId("said").textContent = turn.assistant_speech || byId("said").textContent),
  prompt() {},
  end() {
    this.ended = byId("listening").hidden = byId("again").hidden = true;
  },
};

function showProblem() {
  byId("failed").hidden = false;
  byId("failed").scrollIntoView({ block: "nearest" });
}

let speaker;

function quietSpeaker() {
  speaker?.close();
  byId("failed").hidden = true;
  byId("listen")?.setAttribute("aria-pressed", false);
  return (speaker = new Speaker());
}

async function playList({ currentTarget: button }) {
  const playing = button.getAttribute("aria-pressed") === "true";
  const mine = quietSpeaker();
  if (playing) return;
  button.setAttribute("aria-pressed", true);
  await playFrom(`${location.pathname}/list`, mine).catch(() => mine === speaker && showProblem());
  if (mine === speaker) button.setAttribute("aria-pressed", false);
}

function talk() {
  const path = `${location.pathname}/stream`;
  const conversation = byId("voice").dataset.live
    ? new LiveTalk(screen, quietSpeaker(), { path, showProblem, showListening })
    : new DictatedTalk(screen, quietSpeaker(), showProblem);
  byId("lists").hidden = true;
  byId("talk").hidden = false;
  byId("talk").focus();
  byId("finish").onclick = async () => {
    await conversation.hangUp();
    location.replace(location.pathname);
  };
  conversation.start({}).catch(showProblem);
}

if (byId("listen")) Object.assign(byId("listen"), { hidden: false, onclick: playList });
if (byId("voice") && (byId("voice").dataset.live || Recognition)) {
  byId("voice").hidden = false;
  byId("speak").onclick = talk;
}
