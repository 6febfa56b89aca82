// Plays clips end to end, and tells whether each really played to its finish.

export class Speaker {
  #sources = new Set();
  #freeAt = 0;
  #last = Promise.resolve(true);

  // Make it during a click: browsers keep other sound silent.
  context = new AudioContext();

  play(buffer) {
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    const startsAt = Math.max(this.#freeAt, this.context.currentTime + 0.02);
    this.#freeAt = startsAt + buffer.duration;
    this.#sources.add(source);
    this.#last = new Promise((resolve) => {
      source.onended = () => resolve(this.#sources.delete(source));
    });
    source.start(startsAt);
  }

  // True once all that is queued has played; false if it was cut off.
  finished() {
    return this.#last;
  }

  get silent() {
    return this.#sources.size === 0;
  }

  clear() {
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
    this.#freeAt = 0;
  }

  close() {
    this.clear();
    if (this.context.state !== "closed") this.context.close();
  }
}
