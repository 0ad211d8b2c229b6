// Joins the address, the controls, the worker and the article. Every statistic comes from Python.

import { addressOf, readAddress, stopWriting, writeAddress } from "./address.js";
import { article } from "./article.js";
import { startEngine } from "./engine.js";
import { frame } from "./frame.js";

const FADE_AFTER_MS = 300;

const built = JSON.parse(document.getElementById("built").textContent);
const languages = Object.keys(built.words);
const chapters = Object.keys(built.lessons[languages[0]]);
const main = document.querySelector("main");

const state = {};
let latest = 0; // the number of the newest request
let earliest = 0; // the request that opened this view: any answer before it belongs to another
let live = false;
let shown = null;
let fading = null;

const page = frame(built, {
  link: (changes) => addressOf({ ...state, ...changes }),
  go(changes) {
    writeAddress(Object.assign(state, changes), { newEntry: "chapter" in changes });
    page.damaged([]);
    refresh();
    if ("chapter" in changes) scrollTo(0, 0);
  },
});

const ask = startEngine({
  wheel: built.wheel,
  onStage: page.stage,
  async onAnswer({ id, lesson, settings, damaged }) {
    if (id < earliest) return;
    if (id === latest) {
      state.settings = settings;
      // A bare address stays bare, so that another chapter's is only a hash away and needs no server.
      if (location.search || Object.keys(settings).length) writeAddress(state);
      if (damaged.length) page.damaged([...state.damaged, ...damaged]);
    }
    const charted = await draw(lesson);
    markStale(false);
    if (id !== latest) return markStale(true);
    live = true;
    if (charted) page.stage("live");
    page.show(state);
    main.setAttribute("aria-busy", "false");
  },
  onFailure(kind, detail, superseded) {
    page.failed(kind, detail);
    if (!superseded) main.setAttribute("aria-busy", "false");
  },
});

// Results that no longer match the controls fade, but only if the answer is slow: a flicker helps nobody.
function markStale(stale) {
  const show = () => page.slow(main.classList.toggle("stale", stale));
  if (stale) return (fading ??= setTimeout(show, FADE_AFTER_MS));
  clearTimeout(fading);
  fading = null;
  show();
}

function change(changes) {
  const merged = Object.entries({ ...state.settings, ...changes });
  state.settings = Object.fromEntries(merged.filter(([, value]) => value !== null));
  markStale(true);
  if (!live) draw(built.lessons[state.lang][state.chapter]); // so that a preset moves its slider
  request();
  writeAddress(state); // while the worker is busy, so that the answer need not wait for it
}

function request() {
  if (!page.broken()) main.setAttribute("aria-busy", "true");
  ask({ id: ++latest, chapter: state.chapter, lang: state.lang, settings: state.settings });
}

async function draw(lesson) {
  if (shown?.chapter !== state.chapter || shown.lang !== state.lang) {
    const arrived = shown && shown.chapter !== state.chapter;
    shown?.close();
    const context = {
      words: built.words[state.lang],
      specs: built.specs,
      change,
      held: () => state.settings,
    };
    shown = { chapter: state.chapter, lang: state.lang, ...article(lesson, context) };
    main.replaceChildren(shown.node);
    if (arrived) main.focus({ preventScroll: true });
  }
  try {
    await shown.update(lesson);
    return true;
  } catch (error) {
    if (!page.broken()) page.failed("charts", error.message);
    return false;
  }
}

function refresh() {
  earliest = latest + 1;
  const atDefaults = Object.keys(state.settings).length === 0;
  page.show(state);
  markStale(!atDefaults);
  if (atDefaults || !live) draw(built.lessons[state.lang][state.chapter]);
  request();
}

function followAddress() {
  stopWriting();
  Object.assign(state, readAddress(chapters, languages, built.lang));
  refresh();
  page.damaged(state.damaged);
}

addEventListener("popstate", followAddress);
followAddress();
