// One voice message, from opening the microphone to its WAV file.

// Each of these would change the loudness or the spectrum that the voice is scored on.
const UNTREATED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const WORKLET_URL = URL.createObjectURL(new Blob([SETUP.worklet], { type: "text/javascript" }));

async function isMicrophoneGranted() {
  const permission = await navigator.permissions?.query({ name: "microphone" }).catch(() => null);
  return permission?.state === "granted";
}

class Take {
  startS = Infinity;
  lengthS = 0;

  #blocks = [];
  #stream = null;
  #context = null;
  #isClosed = false;

  async open() {
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: UNTREATED });
    if (this.#isClosed) this.close();
  }

  // `onSound` gets each block's peak; `onCut` is called if the phone takes the microphone away.
  async record(onSound, onCut) {
    if (this.#isClosed) return;
    // At the device's own rate: Firefox connects a microphone at no other.
    const context = (this.#context = new AudioContext());
    await context.audioWorklet.addModule(WORKLET_URL);
    if (this.#isClosed) return;
    const mono = { channelCount: 1, channelCountMode: "explicit" };
    const tap = new AudioWorkletNode(context, "tap", mono);
    tap.port.onmessage = ({ data: block }) => {
      if (this.#isClosed) return;
      this.#blocks.push(block);
      this.lengthS += block.length / context.sampleRate;
      this.startS = Math.min(this.startS, nowS() - this.lengthS); // a block can only come late
      onSound(Math.max(...block.map(Math.abs)));
    };
    for (const track of this.#stream.getTracks()) track.onended = track.onmute = onCut;
    context.createMediaStreamSource(this.#stream).connect(tap).connect(context.destination);
    await context.resume();
  }

  close() {
    this.#isClosed = true;
    this.#stream?.getTracks().forEach((track) => track.stop());
    if (this.#context && this.#context.state !== "closed") this.#context.close();
  }

  async file() {
    const asRecorded = () => wavOf(this.#blocks, this.#context.sampleRate);
    try {
      // Decoding resamples with a proper filter, which playing a buffer at another rate does not.
      const decoder = new OfflineAudioContext(1, 1, SETUP.messageRateHz);
      const sound = await decoder.decodeAudioData(asRecorded());
      return wavOf([sound.getChannelData(0)], sound.sampleRate);
    } catch {
      return asRecorded(); // larger, but the link takes it
    }
  }
}

function wavOf(blocks, rateHz) {
  const dataBytes = 2 * blocks.reduce((count, block) => count + block.length, 0);
  const view = new DataView(new ArrayBuffer(44 + dataBytes));
  let at = 0;
  const tag = (text) => [...text].forEach((letter) => view.setUint8(at++, letter.charCodeAt(0)));
  const int16 = (value) => view.setInt16((at += 2) - 2, value, true);
  const int32 = (value) => view.setInt32((at += 4) - 4, value, true);
  tag("RIFF");
  int32(36 + dataBytes);
  tag("WAVEfmt ");
  int32(16);
  [1, 1].forEach(int16); // PCM, in one channel
  [rateHz, 2 * rateHz].forEach(int32);
  [2, 16].forEach(int16); // bytes and bits to a sample
  tag("data");
  int32(dataBytes);
  for (const block of blocks) {
    for (const sample of block) {
      int16(Math.max(-32768, Math.min(32767, Math.round(sample * 32768))));
    }
  }
  return view.buffer;
}
