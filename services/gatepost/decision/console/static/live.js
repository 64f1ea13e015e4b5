// Keeps [data-live] and the count of waiting reviews current, and sounds while a vehicle waits.

const BEEP_EVERY = 5000;
const audio = new AudioContext();
const byId = (id) => document.getElementById(id);
let refreshing = false;
let again = false;
let lastBeep = -Infinity;

async function page(url) {
  const response = await fetch(url);
  if (response.redirected) location.assign("/sign-in");
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function update() {
  const region = document.querySelector("[data-live]");
  const [badge, fresh] = await Promise.all([page("/waiting"), region && page(location.href)]);
  for (const each of document.querySelectorAll("[data-waiting]")) each.innerHTML = badge.body.innerHTML;
  const next = fresh?.querySelector("[data-live]");
  if (region?.matches("[data-reload-when-waiting]") && !next.matches("[data-reload-when-waiting]")) location.reload();
  else if (next && next.innerHTML !== region.innerHTML) {
    const controls = (parent) => [...parent.querySelectorAll("a, button")];
    const focused = controls(region).includes(document.activeElement) && document.activeElement;
    const same = focused && controls(next).find((each) => (each.form ?? each).isEqualNode(focused.form ?? focused));
    region.replaceWith(next);
    if (same) same.focus();
  }
  sound();
}

async function refresh() {
  if (refreshing) return (again = true);
  refreshing = true;
  do {
    again = false;
    byId("offline").hidden = await update().then(() => true, () => false);
  } while (again);
  refreshing = false;
}

function sound() {
  const urgent = document.querySelector("[data-urgent]");
  for (const hint of document.querySelectorAll(".silent")) hint.hidden = !urgent || audio.state === "running";
  if (!urgent || audio.state !== "running" || performance.now() - lastBeep < BEEP_EVERY - 100) return;
  lastBeep = performance.now();
  const volume = new GainNode(audio, { gain: 0.15 });
  volume.connect(audio.destination);
  [660, 880].forEach((frequency, index) => {
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(volume);
    tone.start(audio.currentTime + 0.2 * index);
    tone.stop(audio.currentTime + 0.2 * index + 0.16);
  });
}

// A browser allows six connections to a site, so a tab that is out of sight gives its stream up and only polls.
let stream;
function listen() {
  if (document.hidden) return stream?.close();
  if (stream && stream.readyState !== EventSource.CLOSED) return;
  stream = new EventSource("/v1/live");
  stream.addEventListener("decision", refresh);
}

function tick() {
  listen();
  refresh();
}

for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => audio.resume().then(sound));
document.addEventListener("visibilitychange", tick);
setInterval(tick, BEEP_EVERY);
tick();
