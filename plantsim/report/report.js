// Zooming and a time cursor. The report is whole without them.
"use strict";
(() => {
  const charts = [...document.querySelectorAll(".chart")];
  if (!charts.length) return;
  const run = document.getElementById("run").dataset, cycles = Number(run.cycles), cycle = Number(run.cycle);
  const end = cycles * cycle, root = document.documentElement, courses = new WeakMap();
  let from = 0, span = 1, grabbed = null;  // shares of the run

  const add = (parent, name, text = "") => Object.assign(parent.appendChild(document.createElement(name)), {textContent: text});
  const brief = (value, digits) => Number(value.toPrecision(digits)).toLocaleString("en", {maximumFractionDigits: 10});
  const nav = document.querySelector("nav"), hint = add(nav, "span"), back = add(nav, "button", "Whole run");

  function zoom(start, width) {
    span = Math.min(Math.max(width, 5 / cycles), 1);
    from = Math.min(Math.max(start, 0), 1 - span);
    root.style.setProperty("--from", from);
    root.style.setProperty("--span", span);
    for (const picture of document.querySelectorAll(".chart svg")) {
      Object.assign(picture.viewBox.baseVal, {x: from * cycles, width: span * cycles});
    }
    const power = 10 ** Math.floor(Math.log10(span * end / 10));
    const step = power * [1, 2, 5, 10, 20].find(times => span * end / (power * times) <= 10);
    for (const ticks of document.querySelectorAll(".ticks")) {
      ticks.replaceChildren();
      for (let k = Math.ceil(from * end / step); k * step < (from + 0.96 * span) * end; k++) {
        add(ticks, "span", `${brief(k * step, 10)} s`).style.setProperty("--at", k * step / end);
      }
    }
    back.hidden = span === 1;
    hint.textContent = span === 1 ? "Drag across a chart to zoom" : `${(from * end).toFixed(2)} to ${((from + span) * end).toFixed(2)} s`;
  }

  // A path is "M x y", then "h dx v dy" for each change.
  function valueAt(path, at) {
    if (!courses.has(path)) courses.set(path, path.getAttribute("d").match(/-?\d+/g).slice(0, -1).map(Number));
    const course = courses.get(path);
    let [x, y] = course;
    for (let k = 2; k < course.length && (x += course[k]) <= at; k += 2) y += course[k + 1];
    if ("binary" in path.dataset) return String(y !== 0);
    const quantum = Number(path.dataset.quantum);
    return brief(Math.round(path.dataset.base / quantum - y) * quantum + 0, 12);
  }

  const clear = () => document.querySelectorAll(".cursor, .chart output").forEach(each => each.remove());

  function point(chart, share) {
    clear();
    const cursor = add(chart.querySelector(".over"), "div"), other = grabbed ?? share;
    cursor.className = "cursor";
    cursor.style.left = `${100 * Math.min(share, other)}%`;
    cursor.style.width = `${100 * Math.abs(share - other)}%`;
    const at = Math.min(Math.floor((from + share * span) * cycles), run.last), side = share < 0.8 ? "left" : "right";
    const show = (parent, text) => add(parent, "output", text).style[side] = `calc(${100 * (side === "left" ? share : 1 - share)}% + 5px)`;
    show(chart.querySelector(".over"), `${brief(at * cycle, 10)} s`);
    const unknown = document.querySelector("#gaps .band")?.isPointInFill(new DOMPoint(at + 0.5, 0.5));
    for (const path of unknown ? [] : chart.querySelectorAll(".line")) {
      show(path.closest(".track"), (path.closest(".lane").querySelector(".thinned") ? "≈ " : "") + valueAt(path, at));
    }
  }

  for (const chart of charts) {
    const shareOf = event => {
      const box = chart.querySelector(".over").getBoundingClientRect();
      return (event.clientX - box.left) / box.width;
    };
    const within = share => Math.min(Math.max(share, 0), 1);
    chart.onpointerdown = event => {
      if (event.button || shareOf(event) < 0) return;
      grabbed = shareOf(event);
      if (event.isTrusted) chart.setPointerCapture(event.pointerId);
    };
    chart.onpointermove = event => grabbed === null && shareOf(event) < 0 ? clear() : point(chart, within(shareOf(event)));
    chart.onpointerup = event => {
      const share = within(shareOf(event)), other = grabbed ?? share;
      grabbed = null;
      clear();
      if (Math.abs(share - other) > 0.01) zoom(from + Math.min(share, other) * span, Math.abs(share - other) * span);
    };
    chart.onpointerleave = chart.onpointercancel = () => { grabbed = null; clear(); };
    chart.ondblclick = () => zoom(0, 1);
  }
  back.onclick = () => zoom(0, 1);
  // On paper, nothing would say that a part of the run is lacking.
  addEventListener("beforeprint", () => {
    zoom(0, 1);
    document.querySelectorAll("details").forEach(each => each.open = true);
  });
  root.classList.add("scripted");
  zoom(0, 1);
})();
