// Asks the viewer node for one frame at a time, and shows it.

import { Plots } from "./plots.js";

const RETRY_MS = 1000;
const STALLED_MS = 1500;
const REFUSAL_MS = 8000;

const byId = (id) => document.getElementById(id);
const plots = new Plots([...document.querySelectorAll("canvas")]);
let chosenId = null; // the person whose button was pressed; otherwise the main face is shown
let switching = false;
let refusal = { text: "", until: 0 };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setText(id, text) {
  // Writing the same text again would make a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function setNumber(id, value, digits, unit) {
  // Rounded twice, so that a small negative value does not show as "-0.0".
  setText(id, value == null ? "–" : Number(value.toFixed(digits)).toFixed(digits) + unit);
}

function setImage(id, url) {
  byId(id).hidden = !url;
  if (url) byId(id).src = url;
}

// Children are made again only when their keys change, so that a click or an open list survives.
function setChildren(id, keys, make) {
  const parent = byId(id);
  if (parent.dataset.keys !== JSON.stringify(keys)) {
    parent.dataset.keys = JSON.stringify(keys);
    parent.replaceChildren(...keys.map((key) => make(key)));
  }
  return [...parent.children];
}

function showStatus(status, notice) {
  document.body.classList.toggle("live", status === "Live");
  setText("status", status);
  setText("notice", performance.now() < refusal.until ? refusal.text : notice);
  byId("notice").hidden = !byId("notice").textContent;
}

function showStream({ namespace, rate_hz, latency_ms, estimator, estimators = [] }) {
  setText("namespace", namespace ?? "");
  setNumber("rate", rate_hz, 1, " Hz");
  setNumber("latency", latency_ms, 1, " ms");
  setChildren("estimator", estimators, (name) => new Option(name));
  const select = byId("estimator");
  select.disabled = switching || !estimator;
  if (!switching && select.value !== estimator) select.value = estimator;
}

function showPeople(faces) {
  const shown = faces.find(({ id }) => id === chosenId) ?? faces[0];
  const ordered = [...faces].sort((a, b) => a.id - b.id);
  const button = (id) => element("button", { onclick: () => (chosenId = id) }, `#${id}`);
  setChildren("people", ordered.map(({ id }) => id), button).forEach((each, index) => {
    each.style.setProperty("--person", ordered[index].colour);
    each.setAttribute("aria-pressed", ordered[index] === shown);
  });
  byId("person").style.setProperty("--person", shown?.colour ?? "var(--faint)");
  setImage("texture", shown?.texture);
  setNumber("distance", shown?.distance, 2, " m");
  setNumber("confidence", shown && shown.confidence * 100, 0, "%");
  ["yaw", "pitch", "roll"].forEach((id, angle) => setNumber(id, shown?.angles[angle], 1, "°"));
  showExpression(shown?.expression, shown ? "not published" : "no face");
}

function showExpression(expression, otherwise) {
  const { label = otherwise, reason, labels = [], probabilities } = expression ?? {};
  setText("label", reason ? `${label}: ${reason}` : label);
  const bar = (name) => {
    const meter = element("div");
    meter.setAttribute("role", "meter");
    meter.setAttribute("aria-label", name);
    return element("div", { className: "bar" }, element("span", {}, name), meter, element("span"));
  };
  setChildren("bars", labels, bar).forEach((row, index) => {
    const [, meter, figure] = row.children;
    const percent = reason ? 0 : Math.round(probabilities[index] * 100);
    row.classList.toggle("chosen", labels[index] === label);
    meter.style.setProperty("--share", `${percent}%`);
    meter.setAttribute("aria-valuenow", percent);
    figure.textContent = reason ? "–" : `${percent}%`;
  });
}

byId("estimator").onchange = async ({ target }) => {
  switching = true;
  const text = await fetch("estimator", { method: "PUT", body: target.value })
    .then((response) => response.text())
    .catch(() => "The estimator was not changed: the viewer does not answer.");
  refusal = { text, until: text ? performance.now() + REFUSAL_MS : 0 };
  switching = false;
};

let number = 0;
let shownAt = -Infinity;
for (;;) {
  // A hidden tab gets no animation frames, so it stops asking and the node stops working.
  await new Promise(requestAnimationFrame);
  const state = await fetch(`state?after=${number}`)
    .then((response) => response.json())
    .catch(() => null);
  const now = performance.now();
  if (state?.frame) {
    shownAt = now;
    setImage("video", state.frame.video);
    setText("size", state.frame.size);
    showPeople(state.frame.faces);
  }
  const live = state && now - shownAt < STALLED_MS;
  if (!live) showPeople([]);
  plots.add(state?.frame?.faces ?? [], now);
  showStream(state ?? {});
  if (state) {
    number = state.number;
    showStatus(live ? "Live" : "Waiting for images", live ? "" : state.notice);
  } else {
    showStatus("Disconnected", "The viewer has stopped. This page resumes when it is back.");
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
