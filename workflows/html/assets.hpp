#pragma once

#include <string_view>

namespace latchtrace::html {

inline constexpr std::string_view style_sheet = R"css(
:root {
  color-scheme: light;
  --page: #f6f7f9; --card: #fff; --ink: #1b1f27; --muted: #5a6372; --rule: #dce0e7;
  --a: #0b6585; --b: #9a2f86; --bad: #b3261e; --good: #1a7036; --differs: #fff2c7;
}
:root.dark {
  color-scheme: dark;
  --page: #12151b; --card: #1a1e27; --ink: #e4e7ee; --muted: #9aa4b5; --rule: #303745;
  --a: #63c7ea; --b: #eb97db; --bad: #ff8a80; --good: #74d692; --differs: #433a17;
}
* { box-sizing: border-box; }
body {
  max-width: 78rem; margin: 0 auto; padding: 1.5rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
}
code, kbd, td { font: 13px/1.6 ui-monospace, "DejaVu Sans Mono", monospace; }
h1 { margin: 0; font-size: 1.45rem; font-weight: 400; }
h2 { margin: 0 0 .7rem; font-size: 1.05rem; }
h2::first-letter { text-transform: uppercase; }
h3 { margin: 1.4rem 0 .5rem; font-size: .95rem; }
p { margin: .3rem 0; }
small, .muted, footer, label { color: var(--muted); font-size: 13px; font-weight: 400; }
h2 small, h3 label { margin-left: .5rem; }
footer { margin-top: 1rem; }
:focus-visible { outline: 2px solid var(--a); outline-offset: -2px; }
button, kbd {
  padding: 0 .35rem; border: 1px solid var(--rule); border-radius: 4px;
  background: var(--card); color: inherit;
}
button { padding: .3rem .7rem; cursor: pointer; }
button[aria-disabled="true"] { opacity: .4; cursor: default; }
#theme { float: right; }
.a { color: var(--a); }
.b { color: var(--b); }
.run { font-weight: 600; }
.note { padding-left: .6rem; border-left: 3px solid var(--muted); }
.verdict {
  margin-left: .4rem; padding: .15rem .7rem; border-radius: 1rem; vertical-align: middle;
  background: var(--good); color: var(--page); font-size: .9rem; font-weight: 600;
}
.verdict.diverged { background: var(--bad); }
section, nav, article, body > main {
  margin-top: 1rem; padding: 1rem 1.2rem; border: 1px solid var(--rule); border-radius: 8px;
  background: var(--card);
}

.timeline { display: grid; grid-template-columns: fit-content(10rem) 1fr; gap: 3px .9rem; }
.label { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; font-size: 13px; }
.track { position: relative; height: 1.3rem; }
.track > * { position: absolute; bottom: 0; }
.track i { min-height: 3px; box-shadow: .5px 0; background: currentColor; }
.recorded { height: 100%; background: currentColor; opacity: .1; }
.axis span { padding-left: 4px; border-left: 1px solid var(--muted); color: var(--muted); font-size: 12px; white-space: nowrap; }
.marks a { margin-left: -6px; border: 6px solid transparent; border-top: 11px solid var(--muted); border-bottom: 0; }
.marks .covered { display: none; }
.marks a[aria-current] { display: block; z-index: 1; border-top-color: var(--bad); scale: 1.4; }

.sites { display: grid; grid-template-columns: 18rem minmax(0, 1fr); gap: 0 1rem; align-items: start; }
nav { position: sticky; top: 1rem; }
nav ol { max-height: 60vh; margin: 0 -1.2rem .6rem; padding: 0; overflow-y: auto; list-style: none; }
nav a { display: block; padding: .35rem 1.2rem; color: inherit; text-decoration: none; }
nav a:hover, nav a[aria-current] { background: var(--page); }
nav a[aria-current] { box-shadow: inset 3px 0 var(--bad); }
nav a small, .chain small { display: block; }
nav em { float: right; color: var(--muted); font-size: 12px; }
nav .first { color: var(--bad); }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .15rem .6rem; text-align: left; vertical-align: top; }
tr:first-child { border-bottom: 1px solid var(--rule); }
.facts tr > :first-child { width: 7rem; color: var(--muted); font-size: 13px; font-weight: 400; }
.differs { background: var(--differs); }
.absent { background: repeating-linear-gradient(135deg, var(--rule) 0 1px, transparent 1px 7px); }
.chain { margin: 0; padding: 0 0 0 .3rem; list-style: none; }
.chain li { position: relative; padding: 0 0 .6rem 1.1rem; border-left: 2px solid var(--rule); }
.chain li:last-child { padding-bottom: 0; border-color: transparent; }
.chain li::before {
  content: ""; position: absolute; top: .4rem; left: -6px; width: 10px; height: 10px;
  border-radius: 50%; background: var(--muted);
}
.chain li:first-child::before { background: var(--bad); }
.chain small code { margin-right: .5rem; color: var(--ink); }
#keys span { margin-right: .4rem; white-space: nowrap; }

.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; align-items: end; }
figure { margin: 0; font-size: 13px; }
svg { display: block; width: 100%; margin-top: .4rem; border-radius: 4px; background: #000; }
image { image-rendering: pixelated; }
.contact { fill: #ff2d55; stroke: #fff; stroke-width: .12; }
.ring { fill: none; stroke: #ffd60a; stroke-width: 1.5; vector-effect: non-scaling-stroke; }
.pictures:not(:has(:checked)) :is(.contact, .ring) { display: none; }
.frame:not([hidden]) { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 1rem; align-items: end; }
#steps { margin: .7rem 0; }
#outputs ul { max-height: 12rem; margin: .3rem 0; padding-left: 1.2rem; overflow-y: auto; }
.kind { margin-right: .5rem; color: var(--muted); font-size: 12px; }

@media (max-width: 50rem) {
  body { padding: .7rem; }
  .sites, .pair, .frame:not([hidden]) { grid-template-columns: minmax(0, 1fr); }
  nav { position: static; }
  nav ol { max-height: 11rem; }
}
)css";

// Without it the page is light and shows every site, one below the other.
inline constexpr std::string_view script = R"js(
"use strict";
const articles = [...document.querySelectorAll("article")];
const classes = document.documentElement.classList;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const film = [...document.querySelectorAll(".frame")];
const [earlier, later] = document.querySelectorAll("#steps button");
let shown = 0;

function step(frames) {
  if (film.length === 0) return;
  const now = film.findIndex((frame) => !frame.hidden);
  const next = Math.max(0, Math.min(now + frames, film.length - 1));
  film.forEach((frame, n) => (frame.hidden = n !== next));
  earlier.ariaDisabled = next === 0;
  later.ariaDisabled = next === film.length - 1;
}

function show(index) {
  shown = Math.max(0, Math.min(index, articles.length - 1));
  articles.forEach((article, n) => (article.hidden = n !== shown));
  for (const link of document.querySelectorAll("a[href^='#site-']")) {
    link.ariaCurrent = link.hash === "#" + articles[shown].id ? "true" : null;
  }
}

function showFromAddress() {
  const asked = articles.findIndex((article) => location.hash === "#" + article.id);
  show(asked >= 0 ? asked : articles.findIndex((article) => article.className === "first"));
}

function go(index) {
  if (articles.length === 0) return;
  show(index);
  history.replaceState(null, "", "#" + articles[shown].id);
  document.querySelector("nav a[aria-current]").focus();
}

const keys = {
  j: () => go(shown + 1),
  k: () => go(shown - 1),
  m: () => document.querySelector(".pictures input")?.click(),
  t: () => classes.toggle("dark"),
  ...(film.length > 0 && { ArrowLeft: () => step(-1), ArrowRight: () => step(1) }),
};

addEventListener("keydown", (event) => {
  const arrow = event.target.closest?.("nav") && { ArrowDown: "j", ArrowUp: "k" }[event.key];
  const action = keys[arrow || event.key];
  if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#site-']");
  if (!link) return;
  event.preventDefault();
  go(articles.findIndex((article) => link.hash === "#" + article.id));
});
addEventListener("hashchange", showFromAddress);
prefersDark.onchange = () => classes.toggle("dark", prefersDark.matches);
prefersDark.onchange();
document.getElementById("theme").onclick = keys.t;
for (const hint of document.querySelectorAll("#theme, #keys, #steps")) hint.hidden = false;
earlier?.addEventListener("click", keys.ArrowLeft);
later?.addEventListener("click", keys.ArrowRight);
step(0);
showFromAddress();
)js";

}  // namespace latchtrace::html
