// On the audio thread: hands the microphone's samples to the page.

const BLOCK_SAMPLES = 1024;

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    block = new Float32Array(BLOCK_SAMPLES);
    filled = 0;
    isLive = false;

    process([[samples = []]]) {
      // A microphone that is still waking, or that a call has taken, gives exact zeros.
      this.isLive ||= samples.some(Boolean);
      if (!this.isLive) return true;
      for (const sample of samples) {
        this.block[this.filled++] = sample;
        if (this.filled === BLOCK_SAMPLES) {
          this.port.postMessage(this.block);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
