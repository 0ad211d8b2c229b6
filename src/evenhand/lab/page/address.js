// The address holds the whole view: the chapter after "#", and the language and settings after "?".

const TRACKING = /^(utm_.*|fbclid|gclid)$/; // added by mail and social sites, and no sign of damage
// Safari refuses more than 100 changes to the address in 30 seconds, and a dragged slider would make them.
const [MOST_WRITES, WINDOW_MS] = [15, 5000];
let writes = [];
let timer;

export function readAddress(chapters, languages) {
  const pairs = [...new URLSearchParams(location.search)].filter(([name]) => !TRACKING.test(name));
  const { lang, ...settings } = Object.fromEntries(pairs);
  const chapter = location.hash.slice(1);
  const preferred = navigator.languages.map((tag) => tag.split("-")[0]).find((tag) => languages.includes(tag));
  return {
    chapter: chapters.includes(chapter) ? chapter : chapters[0],
    lang: languages.includes(lang) ? lang : (preferred ?? languages[0]),
    settings,
    damaged: [
      ...(chapter && !chapters.includes(chapter) ? [`#${chapter}`] : []),
      ...(lang !== undefined && !languages.includes(lang) ? ["lang"] : []),
    ],
  };
}

export function addressOf({ chapter, lang, settings }) {
  return `?${new URLSearchParams({ lang, ...settings })}#${chapter}`;
}

export function writeAddress(state, { newEntry = false } = {}) {
  stopWriting();
  const now = performance.now();
  writes = writes.filter((time) => now - time < WINDOW_MS);
  if (!newEntry && writes.length >= MOST_WRITES) {
    timer = setTimeout(() => writeAddress(state), writes[0] + WINDOW_MS - now);
  } else {
    writes.push(now);
    history[newEntry ? "pushState" : "replaceState"](null, "", addressOf(state));
  }
}

export const stopWriting = () => clearTimeout(timer);
