// Keeps a draft saved while it is typed, and says truthfully whether it is.
//
// What has not reached the server is also kept in this tab's storage, so that it comes back
// after a reload, a lost connection or signing in again. The input "seen" names the version
// that the form was made from, and the server refuses to overwrite any other. The input
// "unanswered" holds a save that may or may not have arrived, so that it is not taken for someone else's.
"use strict";

(() => {
  const PAUSE = 800; // of typing, in milliseconds, after which the draft is saved
  const RETRY = 3000;
  const form = document.getElementById("plan");
  const status = form.querySelector("[data-saves-to]");
  const address = status.dataset.savesTo;
  const typed = () => new URLSearchParams(new FormData(form));

  let unsaved = false;
  let timer;
  let saving = Promise.resolve();
  let inFlight = 0;

  function noteEdit() {
    unsaved = true;
    sessionStorage.setItem(address, typed());
    status.textContent = "Saving…";
    saveIn(PAUSE);
  }

  // Saves go one at a time, since each needs the version that the one before it made.
  function saveIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      inFlight++;
      saving = saving.then(save).finally(() => inFlight--);
    }, delay);
  }

  async function save() {
    const sent = (form.elements.unanswered.value ||= typed().toString());
    let answer;
    try {
      const reply = await fetch(address, { method: "POST", body: new URLSearchParams(sent), redirect: "manual" });
      if (reply.type === "opaqueredirect") return askToReload();
      if (!reply.ok) throw new Error(reply.statusText);
      answer = await reply.json();
    } catch {
      status.textContent = "Not saved: the server cannot be reached. Trying again…";
      return saveIn(RETRY);
    }
    form.elements.unanswered.value = "";
    const typedSince = typed().toString() !== sent;
    form.elements.seen.value = answer.seen ?? form.elements.seen.value;
    if (typedSince) return noteEdit();
    if (answer.refusal) {
      status.textContent = `Not saved. ${answer.refusal}`;
      return;
    }
    unsaved = false;
    sessionStorage.removeItem(address);
    status.textContent = "Draft saved";
  }

  // The page itself leads to signing in and back, or says that the test has been registered meanwhile.
  function askToReload() {
    const link = Object.assign(document.createElement("a"), { href: location.pathname.replace(/[^/]*$/, "edit"), textContent: "Sign in again" });
    status.replaceChildren("Not saved. ", link, ", and your changes come back.");
    saveIn(RETRY);
  }

  // restore brings back what was typed and never saved, unless the draft has changed since.
  function restore() {
    const kept = new URLSearchParams(sessionStorage.getItem(address) ?? "");
    sessionStorage.removeItem(address);
    if (kept.get("seen") !== form.elements.seen.value) return;
    for (const input of form.querySelectorAll("input, select, textarea")) {
      if (input.type === "checkbox" || input.type === "radio") input.checked = kept.getAll(input.name).includes(input.value);
      else if (kept.has(input.name)) input.value = kept.get(input.name);
    }
    form.elements.name.dispatchEvent(new Event("input", { bubbles: true }));
  }

  history.replaceState(null, ""); // so that reloading a refused form fetches the draft, and does not post the form again
  form.addEventListener("input", noteEdit);
  form.addEventListener("submit", (event) => {
    clearTimeout(timer);
    if (inFlight === 0) return void (unsaved = false);
    event.preventDefault();
    saving.then(() => setTimeout(() => form.requestSubmit(event.submitter)));
  });
  addEventListener("pagehide", () => unsaved && navigator.sendBeacon(address, typed()));
  addEventListener("pageshow", ({ persisted }) => (persisted ? location.reload() : restore()));
})();
