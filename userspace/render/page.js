// SPDX-License-Identifier: GPL-2.0
// The viewer of "trace --format html". Names only ever reach the page as text nodes.
"use strict";

const LIST_MAX = 300, ROW = 24, MEMBER_WIDTH = 420, MEMBER_CHARACTERS = 66;

const get = (id) => document.getElementById(id);
const trace = JSON.parse(get("data").textContent);
const svg = document.querySelector("main svg"), drawing = svg.querySelector("g");
const view = svg.viewBox.baseVal, details = get("details");
const nodeById = new Map(trace.nodes.map((node) => [node.id, node]));
const boxes = trace.items.map((members, index) => ({
  element: get(`n${index}`),
  members: members.map((place) => trace.nodes[place]),
}));
let expanded = null;

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function draw(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function pointAt(x, y) {
  return new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
}

// Small things are shown at about their own size, and not blown up.
function bringIntoView(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const from = pointAt(left, top), to = pointAt(right, bottom);
  view.width = Math.max(to.x - from.x + 20, svg.clientWidth * 0.7);
  view.height = Math.max(to.y - from.y + 20, svg.clientHeight * 0.7);
  view.x = (from.x + to.x - view.width) / 2;
  view.y = (from.y + to.y - view.height) / 2;
}

function zoom(factor, centre = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  view.x = centre.x + (view.x - centre.x) * factor;
  view.y = centre.y + (view.y - centre.y) * factor;
  view.width *= factor;
  view.height *= factor;
}

function list(title, entries) {
  if (!entries.length) return;
  add(details, "h3", `${title} (${entries.length})`);
  const rows = add(details, "ul");
  for (const [node, note] of entries.slice(0, LIST_MAX)) {
    const row = add(rows, "li");
    add(row, "button", node.label).onclick = () => showNode(node, true);
    if (note) add(row, "div", note);
  }
  if (entries.length > LIST_MAX) add(rows, "li", "Search to find the others.");
}

function choose(element, title) {
  for (const old of svg.querySelectorAll(".chosen")) old.classList.remove("chosen");
  if (element) element.classList.add("chosen");
  details.replaceChildren();
  add(details, "h2", title);
}

function elementOf(node) {
  const box = boxes.find((each) => each.members.includes(node));
  if (box && box === expanded) return get("members").children[box.members.indexOf(node) + 1];
  return box && box.element;
}

function showNode(node, reveal) {
  const element = elementOf(node);
  choose(element, node.label);
  if (element && reveal) bringIntoView(element);
  const facts = add(details, "dl");
  for (const key of ["kind", "sha256", "container", "host", "id"].filter((each) => node[each])) {
    add(facts, "dt", key);
    add(facts, "dd", key === "container" ? Object.values(node[key]).join(", ") : node[key]);
  }
  for (const [title, near, far] of [["Came from", "to", "from"], ["Went to", "from", "to"]]) {
    list(title, trace.edges.filter((edge) => edge[near] === node.id)
      .map((edge) => [nodeById.get(edge[far]), `${edge.type}, ${edge.time}`]));
  }
}

// The layout is fixed, so the members of a box go in a column beside the picture.
function expand(box) {
  if (expanded) get("members").remove();
  expanded = box;
  if (!box) return;
  const whole = drawing.getBBox(), own = box.element.getBBox();
  const x = whole.x + whole.width + 30, middle = own.y + own.height / 2;
  const top = middle - box.members.length * ROW / 2;
  const column = draw(drawing, "g", { id: "members" });
  draw(column, "path", {
    d: `M${own.x + own.width} ${middle}H${x - 8}M${x - 8} ${top}v${box.members.length * ROW}`,
    stroke: "#1457b8", "stroke-dasharray": "4 3", fill: "none",
  });
  box.members.forEach((node, row) => {
    const member = draw(column, "g", { class: "member" });
    draw(member, "rect", { x, y: top + row * ROW, width: MEMBER_WIDTH, height: ROW - 4 });
    draw(member, "text", { x: x + 6, y: top + row * ROW + 14 }).textContent =
      node.label.length > MEMBER_CHARACTERS ? `${node.label.slice(0, MEMBER_CHARACTERS)}...` : node.label;
    member.onclick = () => showNode(node, false);
  });
}

function showBox(box) {
  if (box.members.length === 1) {
    showNode(box.members[0], false);
    return;
  }
  choose(box.element, `${box.members.length} like nodes, folded`);
  const toggle = add(details, "button", box === expanded ? "Fold" : "Expand");
  toggle.id = "expand";
  toggle.onclick = () => {
    expand(box === expanded ? null : box);
    bringIntoView(drawing);
    showBox(box);
  };
  list("Members", box.members.map((node) => [node]));
}

function showIntroduction() {
  choose(null, "Arrows point the way that data moved");
  add(details, "p", "Click a box for its details. One with a double border is folded, and can be expanded.");
  add(details, "p", "Drag to pan, and scroll to zoom.");
  for (const note of trace.notes) add(details, "p", note);
}

// Nodes that are folded or left out are found too.
function search() {
  const words = get("search").value.toLowerCase();
  const found = new Set(words ? trace.nodes.filter((node) => node.label.toLowerCase().includes(words)) : []);
  for (const box of boxes) box.element.classList.toggle("match", box.members.some((node) => found.has(node)));
  get("found").textContent = words && `${found.size} found`;
  if (!words) {
    showIntroduction();
    return;
  }
  choose(null, "Search");
  list("Matches", [...found].map((node) => [node]));
}

document.title = document.querySelector("h1").textContent =
  trace.backward ? `Where ${trace.nodes[0].label} came from` : `Where ${trace.nodes[0].label} went`;
get("banner").hidden = trace.complete;
get("banner").textContent = `Incomplete: ${trace.incomplete_because.join("; ")}. That could have changed this answer.`;
for (const title of svg.querySelectorAll("title")) title.remove();
for (const box of boxes) box.element.onclick = () => showBox(box);
get("search").oninput = search;
get("in").onclick = () => zoom(0.8);
get("out").onclick = () => zoom(1.25);
get("fit").onclick = () => bringIntoView(drawing);
svg.onwheel = (event) => {
  event.preventDefault();
  zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15, pointAt(event.clientX, event.clientY));
};
svg.onpointerdown = (down) => {
  const held = pointAt(down.clientX, down.clientY);
  window.onpointermove = (move) => {
    const now = pointAt(move.clientX, move.clientY);
    view.x += held.x - now.x;
    view.y += held.y - now.y;
  };
};
window.onpointerup = () => { window.onpointermove = null; };
showIntroduction();
bringIntoView(drawing);
