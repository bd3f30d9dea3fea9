// SPDX-License-Identifier: GPL-2.0
// Adds searching, zooming and dragging to the page of a trace. All else works without scripts.
"use strict";

const READABLE_SCALE = 0.8, MATCHES_MAX = 200, ZOOM_STEP = 1.25, DRAG_FROM = 4;

const get = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const frame = get("picture"), svg = frame.querySelector("svg");
const naturalWidth = svg.getBoundingClientRect().width;
const boxOf = (card) => card && get(`n${card.dataset.box}`);

function centreOn(x, y) {
  const view = frame.getBoundingClientRect();
  frame.scrollBy(x - view.x - frame.clientWidth / 2, y - view.y - frame.clientHeight / 2);
}

function reveal(box) {
  const own = box.getBoundingClientRect(), view = frame.getBoundingClientRect();
  if (own.top < view.top || own.bottom > view.bottom || own.left < view.left || own.right > view.right) {
    centreOn(own.x + own.width / 2, own.y + own.height / 2);
  }
}

// What is in the middle of the frame stays there.
function zoom(factor) {
  const view = frame.getBoundingClientRect(), before = svg.getBoundingClientRect();
  svg.style.cssText = `width: ${before.width * factor}px; height: ${before.height * factor}px`;
  const after = svg.getBoundingClientRect();
  centreOn(after.x + (view.x + frame.clientWidth / 2 - before.x) * factor,
    after.y + (view.y + frame.clientHeight / 2 - before.y) * factor);
}

// A finger scrolls and pinches as on any page, so only a mouse needs this.
function drag(down) {
  const { scrollLeft, scrollTop } = frame;
  let moved = false;
  down.preventDefault();
  window.onmousemove = (move) => {
    moved = moved || Math.hypot(move.x - down.x, move.y - down.y) > DRAG_FROM;
    frame.scrollTo(scrollLeft + down.x - move.x, scrollTop + down.y - move.y);
  };
  window.onmouseup = () => { window.onmousemove = null; };
  frame.onclick = (click) => { if (moved) click.preventDefault(); moved = false; };
}

function markChosen() {
  const box = boxOf(document.querySelector(".card:target"));
  for (const old of all(".chosen")) old.classList.remove("chosen");
  if (!box) return;
  box.classList.add("chosen");
  reveal(box);
}

// A "*" stands for any text.
function matcher(query) {
  const pieces = query.toLowerCase().split("*");
  return (text) => {
    const lower = text.toLowerCase();
    let at = 0;
    return pieces.every((piece) => {
      const found = lower.indexOf(piece, at);
      at = found + piece.length;
      return found >= 0;
    });
  };
}

function addMatch(text, href) {
  if (get("matches").childElementCount === MATCHES_MAX) return;
  const row = get("matches").appendChild(document.createElement("li"));
  const link = row.appendChild(document.createElement("a"));
  link.textContent = text;
  link.href = href;
  if (href === "#possible") link.onclick = () => { get("possible").open = true; };
}

function search() {
  const query = get("search").value.trim(), matches = matcher(query);
  const cards = query ? all(".card").filter((card) =>
    [...card.querySelectorAll("h2, dd")].some((part) => matches(part.textContent))) : [];
  const tree = document.querySelector("#possible pre");
  const lines = query && tree ? tree.textContent.split("\n").filter(matches) : [];

  for (const old of all(".match")) old.classList.remove("match");
  get("matches").replaceChildren();
  // The list has a limit, and the shortest names are the closest matches.
  cards.sort((a, b) => a.querySelector("h2").textContent.length - b.querySelector("h2").textContent.length);
  for (const card of cards) {
    if (boxOf(card)) boxOf(card).classList.add("match");
    addMatch(card.querySelector("h2").textContent, `#${card.id}`);
  }
  for (const line of cards.length ? [] : lines) addMatch(`Only possible: ${line.replace(/^[ │├└─]*/, "")}`, "#possible");
  get("found").textContent = query && `${cards.length} found${tree ? `, and ${lines.length} in the possible set` : ""}`;
}

for (const title of svg.querySelectorAll("title")) title.remove();
get("search").oninput = search;
get("in").onclick = () => zoom(ZOOM_STEP);
get("out").onclick = () => zoom(1 / ZOOM_STEP);
get("fit").onclick = () => {
  const { width, height } = svg.getBoundingClientRect();
  zoom(Math.min(frame.clientWidth / width, innerHeight * 0.84 / height, naturalWidth / width));
};
get("actual").onclick = () => zoom(naturalWidth / svg.getBoundingClientRect().width);
frame.onmousedown = drag;
frame.onwheel = (wheel) => {
  if (!wheel.ctrlKey) return;
  wheel.preventDefault();
  zoom(wheel.deltaY < 0 ? ZOOM_STEP : 1 / ZOOM_STEP);
};
window.onhashchange = markChosen;
window.onkeydown = (key) => { if (key.key === "Escape" && document.querySelector(".card:target")) location.hash = "closed"; };
zoom(Math.max(READABLE_SCALE, Math.min(1, frame.clientWidth / naturalWidth)));
reveal(get("n0"));
markChosen();
