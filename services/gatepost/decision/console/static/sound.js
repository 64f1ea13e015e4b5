// Beeps. A browser allows no sound until the page has been touched, so a beep that it silences shows a hint.

const VOLUME = 0.15; // Of full scale. Chosen by judgement, like the times below.
const TONE_EVERY = 0.2; // Seconds.
const TONE_LENGTH = 0.16; // Seconds.
const audio = new AudioContext();

function hintIfSilent() {
  for (const hint of document.querySelectorAll(".silent")) hint.hidden = audio.state === "running";
}

/** Plays one short tone for each frequency, in hertz. */
export function beep(frequencies) {
  hintIfSilent();
  if (audio.state !== "running") return;
  const volume = new GainNode(audio, { gain: VOLUME });
  volume.connect(audio.destination);
  frequencies.forEach((frequency, index) => {
    const [tone, start] = [new OscillatorNode(audio, { frequency }), audio.currentTime + TONE_EVERY * index];
    tone.connect(volume);
    tone.start(start);
    tone.stop(start + TONE_LENGTH);
  });
}

for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume().then(hintIfSilent));
