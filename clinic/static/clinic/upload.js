// Sends recordings a chunk at a time. The server knows how much it has, so any break can be resumed.

const AT_ONCE = 2, STALLED_MS = 60_000, LONGEST_PAUSE_MS = 15_000, STAMPED_BYTES = 65_536;
const form = document.getElementById("recordings");
const waiting = [];
let sending = 0;

class Refusal extends Error {}

// Tells a file from another of the same name, size and date, by both its ends.
async function stampOf(file) {
  let hash = 0x811c9dc5;
  for (const end of [file.slice(0, STAMPED_BYTES), file.slice(-STAMPED_BYTES)]) {
    for (const byte of new Uint8Array(await end.arrayBuffer())) hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return `${file.lastModified}-${hash >>> 0}`;
}

function request(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    let watchdog;
    const alive = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => xhr.abort(), STALLED_MS);
    };
    xhr.open(method, url);
    xhr.responseType = "json";
    xhr.setRequestHeader("X-CSRFToken", form.csrfmiddlewaretoken.value);
    xhr.upload.onprogress = ({ loaded }) => (alive(), onProgress?.(loaded));
    xhr.onloadend = () => {
      clearTimeout(watchdog);
      if (xhr.response?.problem) reject(new Refusal(`The file ${xhr.response.problem}`));
      else if (xhr.response) resolve(xhr.response);
      else if (xhr.status && xhr.status < 500) reject(new Refusal("Stopped. Reload the page, sign in, and choose it again to go on"));
      else reject(new Error(xhr.status ? "The server is in trouble" : "The connection is lost"));
    };
    alive();
    xhr.send(body);
  });
}

async function patiently(attempt, say) {
  for (let pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || error instanceof DOMException) throw error;
      say(`${error.message}. Trying again…`);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

async function send({ file, said, row }) {
  const [, bar, status] = row.children;
  const say = (words) => (status.textContent = words);
  try {
    for (const [name, value] of Object.entries({ name: file.name, size: file.size, stamp: await stampOf(file) })) said.set(name, value);
    let state = await patiently(() => request("POST", location.pathname, said), say);
    const doing = state.offset ? `Resumed from ${Math.floor((100 * state.offset) / file.size)}%` : "Sending";
    while (!state.done) {
      const { offset, chunks } = state;
      const chunk = await file.slice(offset, offset + Number(form.dataset.chunkBytes)).arrayBuffer();
      const show = (bytes) => (bar.value = (offset + bytes) / file.size);
      show(0);
      say(doing);
      state = await patiently(() => request("PUT", `${chunks}?offset=${offset}`, chunk, show), say);
    }
    bar.value = 1;
    status.replaceChildren(Object.assign(document.createElement("a"), { href: state.page, textContent: "Sent: see its report" }));
  } catch (error) {
    row.className = "errorlist";
    say(error instanceof Refusal ? `${error.message}.` : "It could not be read. It may be a folder, or have changed meanwhile.");
  }
  document.body.dispatchEvent(new Event("sent"));
}

async function work() {
  sending++;
  while (waiting.length) await send(waiting.shift());
  sending--;
}

function add(files) {
  if (!form.reportValidity()) return;
  for (const file of files) {
    const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
    row.children[0].textContent = row.children[1].ariaLabel = file.name;
    row.children[2].textContent = "Waiting";
    form.querySelector(".sending").append(row);
    waiting.push({ file, row, said: new FormData(form) });
  }
  for (let more = AT_ONCE - sending; more > 0; more--) work();
}

if (form) {
  const chooser = form.querySelector("input[type=file]");
  chooser.addEventListener("change", () => {
    add([...chooser.files]);
    chooser.value = "";
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (event.target.id === "sheet") return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}
