// Submits a throw with fetch and updates the page in place. The server still decides
// and renders everything: this script has no game rules, and the game works without it.

const DOUBLE_CLICK_MS = 200;
const DOUBLE_ENTER_MS = 500;
const BUSY_INDICATOR_DELAY_MS = 100; // Show it only if the response takes longer.
const REJECTION_DISPLAY_MS = 700;
const REMATCH_FOCUS_DELAY_MS = 500; // A player who keeps pressing Enter sees who won.
const REQUEST_TIMEOUT_MS = 10_000; // For the POST of a throw.
const RESYNC_TIMEOUT_MS = 3_000; // For the GET that follows a failed POST.
const INPUT_LOCKOUT_MS = 10_000; // How long throws are ignored after a navigation starts.
const HTTP_NETWORK_AUTHENTICATION_REQUIRED = 511; // Sent by a captive portal.

// Web Storage keys. Renaming one would reset that preference in players' browsers.
const SHORTCUTS_KEY = "rpsls-shortcuts";
const TYPING_KEY = "rpsls-typing";

const MATCH_OVER_MESSAGE = "The match is over. Press Rematch to play on.";
const NO_RESPONSE_MESSAGE = "The server is not answering. Throw again when it’s back.";
const INVALID_PROOF_MESSAGE =
  "The computer’s proof does not match its seal. It may have cheated.";

const getById = (id) => document.getElementById(id);
const boardForm = document.querySelector("[data-rules] .board");
const throwButtons = [...document.querySelectorAll("[data-rules] .board button")];
const typingDetails = getById("typing");
const throwInput = getById("typed");
const shortcutsCheckbox = getById("shortcuts");
// Web Locks are unavailable on plain HTTP, and are rejected where storage is blocked.
const canLock = navigator.locks?.query().catch(() => false);

let pendingRequest = null; // The promise of the throw that is being submitted.
let inputSuspendedUntil = 0; // Throws are rejected until this time, during a navigation.
let lastClick = null; // The last click that was handled.
let typedThrowSentAt = -Infinity;

// Playing a round

/** Submit a throw, or else show why it is rejected. Return whether it was submitted. */
function playThrow(throwName, button) {
  if (getById("rematch")) {
    showNotice(MATCH_OVER_MESSAGE);
    offerRematch();
    return false;
  }
  if (pendingRequest || performance.now() < inputSuspendedUntil) {
    showRejection(button);
    return false;
  }
  for (const rejection of document.querySelectorAll(".rejection")) rejection.remove();
  pendingRequest = runWithBusyState(button, () => submitThrow(throwName, button));
  pendingRequest.finally(() => (pendingRequest = null));
  return true;
}

/** Run `callback` under the cross-tab lock, with a busy indicator if it is slow. */
async function runWithBusyState(button, callback) {
  const timer = setTimeout(() => button.classList.add("pending"), BUSY_INDICATOR_DELAY_MS);
  boardForm.setAttribute("aria-busy", true);
  try {
    // Tabs share one cookie, so their requests are serialized where locks are available.
    await ((await canLock) ? navigator.locks.request("rpsls", callback) : callback());
  } finally {
    clearTimeout(timer);
    button.classList.remove("pending");
    boardForm.removeAttribute("aria-busy");
  }
}

/** POST a throw, and apply the fragments in the response or recover from its failure. */
async function submitThrow(throwName, button) {
  const body = new URLSearchParams(new FormData(boardForm));
  body.set("throw", throwName);
  const headers = { "X-Requested-With": "game.js" }; // Request only the changed fragments.
  const options = { method: "POST", body, headers };
  const { response, html } = await fetchWithTimeout(options, REQUEST_TIMEOUT_MS);
  const isInvalid = response?.status === 422;

  // This page is stale, and its rule set may be too.
  if (response?.redirected) return reloadPage(response.url, button);
  // The game has an error page for these. A status above 500 comes from a proxy.
  if (!isInvalid && response?.status >= 400 && response.status <= 500)
    return submitFormNatively(throwName);
  // Without Content-Length, a truncated response raises no network error.
  const isComplete = html.querySelector("#end-marker");
  const isTyped = button.form === throwInput.form;
  if (isTyped && (isInvalid || !isComplete)) restoreTypedName(throwName);
  if (!isComplete) return resyncAfterFailure(button);
  // A fragment that this page lacks comes from another release of the game.
  const fragments = [...html.children];
  if (!fragments.every((fragment) => getById(fragment.id)))
    return reloadPage(boardForm.action, button);

  // After an invalid move, the last round must not be animated and announced again.
  applyFragments(isInvalid ? html.querySelectorAll("#notices, #throw-error") : fragments);
  throwInput.setAttribute("aria-invalid", isInvalid);
  if (isInvalid) throwInput.scrollIntoView({ block: "end" });
  else verifyProof(body.get("seal")); // Not awaited, so that the next throw can start.
}

/** Fetch /play. After a network error or a timeout, `response` is null and `html` empty. */
async function fetchWithTimeout(options, timeoutMs) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), timeoutMs);
  const { signal } = controller;
  const template = document.createElement("template");
  try {
    const response = await fetch(boardForm.action, { ...options, signal });
    template.innerHTML = await response.text();
    return { response, html: template.content };
  } catch {
    return { response: null, html: template.content };
  }
}

/** GET the page after a failed POST, and reload if it lacks this board's seal: either
 * the round was stored, or a content filter or captive portal responded instead. */
async function resyncAfterFailure(button) {
  // Following a cross-origin redirect would fail like a network error. With "manual",
  // a redirect is a response with status 0.
  const options = { redirect: "manual" };
  const { response, html } = await fetchWithTimeout(options, RESYNC_TIMEOUT_MS);
  const hasResponded =
    response?.status < 500 || response?.status === HTTP_NETWORK_AUTHENTICATION_REQUIRED;
  const seal = html.querySelector("[name=seal]")?.value;
  const isStale = seal !== boardForm.elements.seal.value;
  if (hasResponded && isStale) reloadPage(boardForm.action, button);
  else showNotice(NO_RESPONSE_MESSAGE);
}

/** Resubmit a failed throw without fetch, to show its error page. It scored nothing. */
function submitFormNatively(throwName) {
  suspendInput();
  throwInput.value = throwName;
  throwInput.form.submit();
}

/** Load `url`, with the URL fragment that a throw without JavaScript would have. */
function reloadPage(url, button) {
  suspendInput();
  history.replaceState(null, "", `${url}#${button.id || throwInput.id}`);
  location.reload();
}

/** Reject throws during a navigation. The lockout expires, as the player may cancel it. */
function suspendInput() {
  inputSuspendedUntil = performance.now() + INPUT_LOCKOUT_MS;
}

/** Check the revealed proof against `seal`, and against the computer's throw. */
async function verifyProof(seal) {
  // Web Crypto is available only on HTTPS and localhost. Elsewhere, claim nothing.
  if (!crypto.subtle) return;
  const proof = getById("proof").textContent;
  const statusElement = getById("proof-status");
  const { computer } = getById("result").dataset;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(proof));
  const toHex = (byte) => byte.toString(16).padStart(2, "0");
  const hexDigest = [...new Uint8Array(digest)].map(toHex).join("");
  if (hexDigest === seal && proof.startsWith(`${computer}:`))
    statusElement.textContent = "No cheating last round";
  else showNotice(INVALID_PROOF_MESSAGE);
}

// Updating the DOM

/** Copy each fragment into the element with its id. The buttons, and the focus, remain. */
function applyFragments(fragments) {
  for (const fragment of fragments)
    getById(fragment.id).replaceChildren(...fragment.childNodes);
  for (const field of document.getElementsByName("seal"))
    field.value = getById("seal")?.textContent ?? field.value;
  // A reload would otherwise restore an old notice, or focus an old throw.
  if (location.search || location.hash) history.replaceState(null, "", location.pathname);
  boardForm.classList.add("idle");
  if (getById("rematch")) offerRematch();
}

function offerRematch() {
  for (const button of throwButtons) button.setAttribute("aria-disabled", true);
  const focusRematch = () => getById("rematch").querySelector("button").focus();
  setTimeout(focusRematch, REMATCH_FOCUS_DELAY_MS);
}

function showNotice(text) {
  getById("notices").replaceChildren(createAlert("notice", text));
  getById("notices").scrollIntoView({ block: "nearest" });
}

/** Briefly overlay `button`. The throw's name, as a class, positions the overlay. */
function showRejection(button) {
  const rejection = createAlert(`rejection ${button.value}`, "Too soon");
  button.form.append(rejection);
  setTimeout(() => rejection.remove(), REJECTION_DISPLAY_MS);
}

function createAlert(className, textContent) {
  const alert = Object.assign(document.createElement("p"), { className, textContent });
  alert.setAttribute("role", "alert");
  return alert;
}

/** Restore a name that was not played, selected so that the next one replaces it. */
function restoreTypedName(throwName) {
  if (throwInput.value) return; // The player has started to type the next name.
  throwInput.value = throwName;
  throwInput.select();
}

// Event handlers

/** Call `callback` on each click, except for the second click of a double click.
 * `callback` returns whether it handled the click. */
function addSingleClickListener(element, callback) {
  element.addEventListener("click", (event) => {
    event.preventDefault();
    const time = event.timeStamp;
    if (element === lastClick?.element && time - lastClick.time < DOUBLE_CLICK_MS) return;
    if (callback()) lastClick = { element, time };
  });
}

function toggleTypingDetails() {
  typingDetails.open = !typingDetails.open;
  if (typingDetails.open) throwInput.focus();
  return true;
}

/** Clear the field now, not on the response, so that the next name can follow at once. */
function handleTypedSubmit(event) {
  event.preventDefault();
  throwInput.focus();
  if (!throwInput.value && performance.now() - typedThrowSentAt < DOUBLE_ENTER_MS) return;
  const button = throwInput.form.querySelector("button");
  if (!playThrow(throwInput.value, button)) return throwInput.select();
  typedThrowSentAt = performance.now();
  throwInput.value = "";
}

/** Defer a form such as Quit until the pending throw ends, or its cookie would undo it. */
function handleOtherSubmit(event) {
  if (event.defaultPrevented) return;
  suspendInput();
  if (!pendingRequest) return;
  event.preventDefault();
  pendingRequest.finally(() => {
    suspendInput(); // The request may have outlasted the first lockout.
    event.target.submit();
  });
}

function handleKeyDown(event) {
  const { key = "", code, target } = event;
  lastClick = null; // A keyboard activation is never part of a double click.
  if (event.repeat && key === "Enter" && target.form) event.preventDefault();
  // A second Space that was meant for Rematch would scroll the tally out of view.
  if (key === " " && target === boardForm) event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Any other element may accept text, such as a field that an extension has added.
  if (!target.matches("body, form, a, button, summary, [type=checkbox]")) return;
  if (!/^[\p{L}\p{M}]$/u.test(key)) return;
  if (typingDetails.open) return throwInput.focus();

  // Use the typed letter on a Latin layout, and the physical key on any other.
  const letter = /\p{Script=Latin}/u.test(key) ? key.toUpperCase() : code.slice(3);
  const button = throwButtons.find(({ dataset }) => dataset.key === letter);
  if (!button || !shortcutsCheckbox.checked) return;
  event.preventDefault(); // Also on key repeat, or Firefox may start find-as-you-type.
  if (!event.repeat) playThrow(button.value, button);
}

// Initialization

function updateKeyShortcuts() {
  const isEnabled = shortcutsCheckbox.checked && !typingDetails.open;
  for (const button of throwButtons)
    if (isEnabled) button.setAttribute("aria-keyshortcuts", button.dataset.key);
    else button.removeAttribute("aria-keyshortcuts");
}

/** Restore a boolean `property` from `storage`, and save it on each `eventType`. */
function persistProperty(element, property, eventType, storage, key) {
  element[property] = JSON.parse(storage?.getItem(key) ?? element[property]);
  element.addEventListener(eventType, () => storage?.setItem(key, element[property]));
}

function initBoard() {
  for (const button of throwButtons) {
    addSingleClickListener(button, () => playThrow(button.value, button));
    for (const eventType of ["pointerenter", "focus"])
      button.addEventListener(eventType, () => boardForm.classList.remove("idle"));
  }
  addSingleClickListener(typingDetails.querySelector("summary"), toggleTypingDetails);
  throwInput.form.addEventListener("submit", handleTypedSubmit);
  shortcutsCheckbox.addEventListener("change", updateKeyShortcuts);
  typingDetails.addEventListener("toggle", updateKeyShortcuts);
  document.addEventListener("submit", handleOtherSubmit);
  document.addEventListener("keydown", handleKeyDown);
  try {
    persistProperty(shortcutsCheckbox, "checked", "change", localStorage, SHORTCUTS_KEY);
    persistProperty(typingDetails, "open", "toggle", sessionStorage, TYPING_KEY);
  } catch (error) {
    if (error.name !== "SecurityError") throw error; // The player has blocked storage.
  }
  updateKeyShortcuts();
  document.documentElement.classList.add("js-enabled");
  getById(location.hash.slice(1))?.focus({ preventScroll: true });
  if (getById("rematch")) offerRematch();
}

// The back/forward cache may restore a page despite no-store, with a game that has ended.
addEventListener("pageshow", (event) => event.persisted && location.reload());
if (boardForm) initBoard();
