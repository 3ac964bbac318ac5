// Subscribes this browser to Web Push, or says what stands in the way.

const form = document.querySelector("#subscribe");
const button = form.querySelector("button");
const key = Uint8Array.from(atob(form.dataset.key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const isApple = /iPhone|iPad/.test(navigator.userAgent) || navigator.standalone === false;

function show(state, detail = "") {
  for (const part of form.querySelectorAll("[data-state]")) part.hidden = !part.dataset.state.split(" ").includes(state);
  form.querySelector("output").textContent = detail;
}

function deviceName() {
  const find = (names) => Object.entries(names).find(([mark]) => navigator.userAgent.includes(mark))?.[1];
  const browser = find({ Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" });
  const system = find({ iPhone: "iPhone", iPad: "iPad", Android: "Android", Windows: "Windows", Mac: "Mac", Linux: "Linux" });
  return [browser, system].filter(Boolean).join(" on ");
}

const hasOurKey = (subscription) => String(new Uint8Array(subscription.options.applicationServerKey)) === String(key);

async function isListed(subscription) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subscription.endpoint));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hasOurKey(subscription) && document.querySelector(`[data-digest="${hex}"]`) !== null;
}

async function subscribe() {
  // Asked before anything else is awaited: Safari asks only during the tap itself.
  const permission = await Notification.requestPermission();
  if (permission !== "granted") return show(permission === "denied" ? "blocked" : "off");
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that is still here has ended, was removed, or was made for another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const { endpoint, keys } = (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key })).toJSON();
  const response = await fetch(form.action, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": form.elements.csrfmiddlewaretoken.value },
    body: JSON.stringify({ channel: "web", registration_id: endpoint, ...keys, name: deviceName() }),
  });
  if (response.status === 400) throw new Error((await response.json()).error);
  if (!response.ok) throw new Error(`The server answered HTTP ${response.status}.`);
  location.reload();
}

async function start() {
  if (!isSecureContext) return show("insecure");
  if (!("PushManager" in window)) return show(isApple ? "install" : "unsupported");
  if (Notification.permission === "denied") return show("blocked");
  const { pushManager } = await navigator.serviceWorker.register(form.dataset.worker);
  const subscription = await pushManager.getSubscription();
  show(subscription && (await isListed(subscription)) ? "on" : "off");
}

const fail = (error) => show("failed", error.message);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  button.disabled = true;
  subscribe().catch(fail).finally(() => (button.disabled = false));
});
start().catch(fail);
