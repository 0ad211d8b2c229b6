// Runs the package's own Python. Everything is fetched here, once, so the server may stop afterwards.

const beside = (path) => new URL(path, import.meta.url).href;
let session;

async function download(path) {
  const response = await fetch(beside(path));
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

async function startPython() {
  const { loadPyodide } = await import(beside("runtime/pyodide.mjs"));
  return loadPyodide({ indexURL: beside("runtime/") });
}

async function boot(wheel) {
  postMessage({ stage: "python" });
  const [pyodide, numpy, code] = await Promise.all([
    startPython(),
    download(`runtime/${wheel}`),
    download("evenhand.zip"),
  ]);
  postMessage({ stage: "numpy" });
  pyodide.unpackArchive(numpy, "zip", {
    extractDir: pyodide.runPython("import site; site.getsitepackages()[0]"),
  });
  pyodide.runPython("import numpy");
  postMessage({ stage: "model" });
  pyodide.unpackArchive(code, "zip");
  session = pyodide.runPython("from evenhand.lab.session import Session; Session.unpacked('.')");
}

// Pyodide reports a broken download of its own files only to the console, and then waits for ever.
const warn = console.warn;
console.warn = (...parts) => {
  if (!session && /wasm instantiation failed/.test(parts[0]))
    postMessage({ failed: "boot", detail: parts[0] });
  warn(...parts);
};

onmessage = async ({ data: { call, request, wheel } }) => {
  try {
    if (call === "boot") postMessage({ call, done: await boot(wheel) });
    else if (call === "work") postMessage({ call, reply: session.work() });
    else postMessage({ call, reply: session.answer(JSON.stringify(request)) });
  } catch (error) {
    postMessage({
      failed: call === "boot" ? "boot" : "answer",
      detail: error.message.trim().split("\n").at(-1),
    });
  }
};
