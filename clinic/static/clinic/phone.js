// The walk. Each tap is kept on the phone first, and the whole list is sent whenever it can be.

const RETRY_MS = 3000;
const $ = (id) => document.getElementById(id);
const addresses = document.querySelector("main").dataset;
const plan = JSON.parse($("plan").textContent);
const key = `homegait-walk-${plan.key}`;
const kept = JSON.parse(localStorage.getItem(key));

let walk = kept?.revision >= plan.saved.revision ? kept : plan.saved;
let sentRevision = plan.saved.revision;
let trouble = "";
let sending = false;

function change(taps, finished = false) {
  walk = { taps, finished, revision: walk.revision + 1 };
  localStorage.setItem(key, JSON.stringify(walk));
  draw();
  send();
}

function withTap(room) {
  const [last = 0, here] = walk.taps.at(-1) ?? [];
  const forgotten = here !== undefined && !room && Date.now() - last > 1000 * plan.longestStayS;
  if (forgotten) return [...walk.taps.slice(0, -1), [last, ""]];
  return [...walk.taps, [Math.max(Date.now(), last + 1), room]];
}

async function send() {
  if (sending || sentRevision >= walk.revision) return;
  sending = true;
  const token = document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? "";
  try {
    const response = await fetch(addresses.taps, {
      method: "POST",
      body: new URLSearchParams({ ...walk, taps: JSON.stringify(walk.taps), csrfmiddlewaretoken: token }),
      signal: AbortSignal.timeout(10_000),
    });
    const signedOut = response.redirected || response.status === 403;
    const answer = signedOut ? { problem: "Reload the page and sign in to send them." } : await response.json();
    trouble = answer.problem ?? "";
    if (response.status === 400) walk.finished = false;
    if (!trouble) {
      sentRevision = answer.revision;
      if (answer.revision >= walk.revision) walk = answer;
      if (answer.finished) return await leave();
    }
  } catch {
    trouble = "They will be sent when there is a connection.";
  }
  sending = false;
  draw();
  if (!trouble) send();
}

async function leave() {
  localStorage.removeItem(key);
  await globalThis.caches?.delete(key);
  location.assign(addresses.after);
}

// Returns the seconds spent in each room, and how often each way was walked through the hubs.
function progress() {
  const seconds = new Map(), walked = new Map();
  let origin = "", hubS = 0;
  walk.taps.forEach(([start, room], index) => {
    const stayS = ((walk.taps[index + 1]?.[0] ?? Date.now()) - start) / 1000;
    const counts = room && stayS <= plan.longestStayS;
    if (counts) seconds.set(room, (seconds.get(room) ?? 0) + stayS);
    if (counts && plan.hubs.includes(room)) {
      hubS += stayS;
      return;
    }
    const way = JSON.stringify([origin, room]);
    if (hubS && hubS <= plan.capS) walked.set(way, (walked.get(way) ?? 0) + 1);
    [origin, hubS] = [counts ? room : "", 0];
  });
  const rooms = plan.seconds.map(([room, wanted]) => ({ room, left: Math.ceil(wanted - (seconds.get(room) ?? 0)) }));
  const ways = plan.pairs
    .flatMap(([one, other]) => [[one, other], [other, one]])
    .map((way) => ({ way, left: plan.eachWay - (walked.get(JSON.stringify(way)) ?? 0) }));
  return { rooms: rooms.filter(({ left }) => left > 0), ways: ways.filter(({ left }) => left > 0) };
}

function advice(here, { rooms, ways }) {
  if (walk.finished) return "Finished. Keep this page until the walk has been sent.";
  if (!here) return "Tap the room that you are in. Then, at each doorway, tap the room that you enter.";
  const isHub = plan.hubs.includes(here);
  const from = isHub ? walk.taps.findLast(([, room]) => !plan.hubs.includes(room))?.[1] : here;
  const onward = ways.filter(({ way }) => way[0] === from).sort((a, b) => b.left - a.left)[0];
  const owed = rooms.find(({ room }) => room === here);
  if (owed && !isHub && !onward) return `Go round ${here} for ${owed.left} s more.`;
  if (onward) return `${isHub ? "Go on" : `Spend half a minute in ${here}, then go`} to ${onward.way[1]}.`;
  const goal = ways[0]?.way[0] ?? rooms[0]?.room;
  return goal ? `Go to ${goal}.` : "That is enough. Tap Finish.";
}

function warning() {
  const [before, here] = [walk.taps.at(-2)?.[1], walk.taps.at(-1)?.[1]];
  if (here && Date.now() - walk.taps.at(-1)[0] > 1000 * plan.longestStayS) {
    return `A stay of over ${plan.longestStayS / 60} minutes is left out. Tap Pause, and then the room that you are in.`;
  }
  const touch = plan.doors.some((door) => door.includes(before) && door.includes(here));
  return before && here && plan.doors.length && !touch ? `No door joins ${before} and ${here}. Missed a tap? Undo, and tap Pause.` : "";
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function draw() {
  const here = walk.taps.at(-1)?.[1], left = progress();
  for (const button of $("rooms").children) {
    const { room } = button.dataset, owed = left.rooms.find((one) => one.room === room);
    button.ariaPressed = room === here;
    button.disabled = walk.finished;
    if (!room) continue;
    button.classList.toggle("enough", !owed);
    write(button.lastChild, owed ? `${owed.left} s to go` : "enough");
  }
  const lines = [
    ...left.rooms.map(({ room }) => `More time in ${room}`),
    ...left.ways.map(({ way, left }) => `From ${way[0]} to ${way[1]}, ${left === 1 ? "once" : `${left} times`}`),
  ];
  $("left").replaceChildren(...(lines.length ? lines : ["Nothing"]).map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  const unsent = sentRevision < walk.revision;
  $("saved").classList.toggle("unsent", unsent && Boolean(trouble));
  write($("saved"), unsent && trouble ? `The taps are safe on this phone. ${trouble}` : `${walk.taps.length} taps, ${unsent ? "being sent" : "all sent"}.`);
  write($("next"), warning() || advice(here, left));
  $("next").classList.toggle("wrong", Boolean(warning()));
  $("undo").disabled = $("finish").disabled = walk.finished || !walk.taps.length;
}

$("rooms").addEventListener("click", ({ target }) => {
  const room = target.closest("button")?.dataset.room;
  if (room === undefined || room === (walk.taps.at(-1)?.[1] ?? "")) return;
  navigator.vibrate?.(30);
  navigator.wakeLock?.request().catch(() => {});
  change(withTap(room));
});
$("undo").addEventListener("click", () => change(walk.taps.slice(0, -1)));
$("finish").addEventListener("click", () => {
  const { rooms, ways } = progress(), taps = withTap("");
  const question = rooms.length || ways.length ? "Some rooms or crossings are still to do. Finish anyway?" : "Finish the walk?";
  if (confirm(question)) change(taps, true);
});

draw();
send();
setInterval(draw, 1000);
setInterval(send, RETRY_MS);

// Browsers allow this over HTTPS, and on the server's own machine.
if (navigator.serviceWorker) {
  await navigator.serviceWorker.register(addresses.worker);
  const parts = [...document.querySelectorAll("link[rel=stylesheet], script[src]")].map((part) => part.href ?? part.src);
  await (await caches.open(key)).addAll([location.href, ...parts]).catch(() => {});
}
