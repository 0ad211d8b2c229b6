// The address holds the whole view: the chapter after "#", and the language and settings after "?".

const TRACKING = /^(utm_.*|fbclid|gclid)$/; // added by mail and social sites, and no sign of damage
const WRITE_DELAY_MS = 150; // Safari refuses a burst of changes to the address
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
  const write = () => history[newEntry ? "pushState" : "replaceState"](null, "", addressOf(state));
  if (newEntry || !timer) write();
  if (newEntry) return;
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = null;
    write();
  }, WRITE_DELAY_MS);
}

export function stopWriting() {
  clearTimeout(timer);
  timer = null;
}
