// Behaviour shared by all pages. Markup asks for each piece with a data- attribute.
"use strict";

// <time data-local> shows its instant in the reader's own zone.
const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time.title = time.textContent;
    time.textContent = localTime.format(new Date(time.dateTime));
  }
  (root.matches("[data-focus]") ? root : root.querySelector("[data-focus]"))?.focus();
});

// <button data-copy> copies the code of its snippet.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const code = button.closest(".snippet").querySelector("code");
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(code.textContent);
    label.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code); // browsers withhold the clipboard over plain HTTP
    label.textContent = "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), 2000);
});

// <form data-confirm="What will happen."> asks before it is sent.
let confirmed = null;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.confirm || form === confirmed) return;
  event.preventDefault();
  const dialog = document.getElementById("confirmation");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = event.submitter?.textContent.trim() || "Confirm";
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    confirmed = form;
    form.requestSubmit(event.submitter);
    confirmed = null;
  };
  dialog.showModal();
});

// A form that is on its way shows it, and cannot be sent twice.
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (event.target.querySelector("[aria-busy=true]")) event.preventDefault();
  else event.submitter?.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.removeAttribute("aria-busy");
});

// A request that a script made and that failed is told in a corner, until one succeeds.
const trouble = document.getElementById("trouble");
document.addEventListener("htmx:afterRequest", ({ detail }) => tell(trouble, detail.failed ? detail.xhr.responseText : ""));
document.addEventListener("htmx:sendError", async ({ target }) => {
  const changed = await dropChangedFile(target);
  tell(trouble, changed ? `${changed} has changed since you chose it. Choose it again.` : "The server cannot be reached. Check your connection and try again.");
});

// A browser will not send a file that was saved again after it was chosen. dropChangedFile clears that choice, and returns the file's name.
async function dropChangedFile(form) {
  for (const input of form.querySelectorAll("input[type=file]")) {
    const [file] = input.files;
    try {
      await file?.slice(0, 1).arrayBuffer();
    } catch {
      input.value = "";
      input.focus();
      return file.name;
    }
  }
}

// tell shows a notice with the text, or hides it if there is none.
function tell(notice, text) {
  notice.hidden = !text;
  notice.querySelector("p").textContent = text;
}

// <button data-opens="id"> opens a dialog, data-closes closes one, and <dialog data-shown> is open from the start.
// A menu closes on any click but its own, and on Escape.
document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(target)) menu.open = false;
  }
  document.getElementById(target.closest("[data-opens]")?.dataset.opens)?.showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});
document.querySelector("dialog[data-shown]")?.showModal();

// data-when="name=a b" is shown, and its inputs are sent, only while that input has one of those values.
function showWhatApplies(root) {
  for (const part of root.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    const input = part.closest("form").elements.namedItem(name);
    part.hidden = !values.split(" ").includes(input.type === "checkbox" && !input.checked ? "" : input.value);
    for (const own of part.querySelectorAll("input, select")) own.disabled = Boolean(own.closest("[data-when][hidden]"));
  }
}
htmx.onLoad(showWhatApplies);
document.addEventListener("input", ({ target }) => target.form && showWhatApplies(target.form), true);

// A listed problem is named by the label of its input. The server knows only the input's name.
htmx.onLoad((root) => {
  for (const link of root.querySelectorAll("li[data-field] > a")) {
    const [input] = document.getElementsByName(link.parentElement.dataset.field);
    const label = input?.closest(".field")?.querySelector("legend, label");
    if (label) link.textContent = label.firstChild.textContent.trim();
  }
});

// A problem is taken down, here and in the list above the form, once its input is changed.
document.addEventListener("input", ({ target }) => {
  if (!target.ariaInvalid) return;
  target.removeAttribute("aria-invalid");
  target.closest(".field").querySelector(".error")?.remove();
  const listed = document.querySelector(`.notice.bad li[data-field="${CSS.escape(target.name)}"]`);
  (listed?.matches(":only-child") ? listed.closest(".notice") : listed)?.remove();
});

// A time zone input suggests every zone, and data-own-zone fills one with the reader's.
htmx.onLoad((root) => {
  for (const input of root.querySelectorAll("input[name=time_zone]")) {
    if ("ownZone" in input.dataset) input.value = localTime.resolvedOptions().timeZone;
    else input.setAttribute("list", zoneList().id);
  }
});
// A day that is picked is the reader's own, unless the form names another zone.
document.addEventListener("input", ({ target }) => {
  const zone = target.type === "date" && target.form?.elements.time_zone;
  if (zone) zone.value ||= localTime.resolvedOptions().timeZone;
});
function zoneList() {
  const list = document.getElementById("zones") ?? document.body.appendChild(Object.assign(document.createElement("datalist"), { id: "zones" }));
  list.replaceChildren(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));
  return list;
}

// An upload shows how much has been sent, and then that the server is reading it.
document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const meter = target.querySelector(".upload-progress");
  if (!meter) return;
  const sent = detail.loaded / detail.total;
  meter.hidden = false;
  if (sent < 1) meter.firstElementChild.value = sent;
  else meter.firstElementChild.removeAttribute("value");
  meter.lastElementChild.textContent = sent < 1 ? `Uploading, ${Math.floor(100 * sent)}%` : "Reading the file…";
});
document.addEventListener("htmx:afterRequest", ({ target }) => target.querySelector(".upload-progress")?.setAttribute("hidden", ""));

// A file stays chosen after a refusal, but not once it has been taken: the next upload must not send it unawares.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.querySelector("[data-uploaded]")) return;
  for (const input of target.querySelectorAll("input[type=file]")) input.value = "";
});

// What a form brings back is scrolled to if it lands out of sight, as it does on a phone.
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (detail.requestConfig?.triggeringEvent?.type !== "submit" || target.querySelector("[data-focus]")) return;
  const result = target.querySelector("[data-uploaded]") ?? target;
  const { top, bottom } = result.getBoundingClientRect();
  if (bottom < innerHeight / 4 || top > (innerHeight * 3) / 4) result.scrollIntoView({ block: bottom - top < innerHeight ? "center" : "start" });
});

// <form data-download> fetches a file, and posts any that was chosen. It shows the refusal, where a plain link would show raw JSON, or the file's warnings.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("download" in form.dataset)) return;
  event.preventDefault();
  const body = new FormData(form);
  for (const [name, value] of [...body]) if (!value) body.delete(name);
  const [refusal, caution] = form.querySelectorAll(".refusal, .caution");
  refusal.hidden = caution.hidden = true;
  event.submitter.setAttribute("aria-busy", "true");
  try {
    const reply = await (body.has("file") ? fetch(form.action, { method: "POST", body }) : fetch(`${form.action}?${new URLSearchParams(body)}`));
    if (!reply.ok) throw new Error((await reply.json()).detail);
    const link = document.createElement("a");
    link.download = decodeURIComponent(/filename(?:\*=utf-8''|="?)([^";]+)/.exec(reply.headers.get("Content-Disposition"))?.[1] ?? "");
    link.href = URL.createObjectURL(await reply.blob());
    link.click();
    const warnings = reply.headers.get("Seglift-Warning")?.replace(/(?<!\\)\\U\w{8}/g, "…") ?? ""; // Go's quoted strings: JSON's but for \U
    tell(caution, JSON.parse(`[${warnings}]`).join(" "));
  } catch ({ message }) {
    tell(refusal, message);
  }
  (refusal.hidden ? caution : refusal).scrollIntoView({ block: "nearest" });
  event.submitter.removeAttribute("aria-busy");
});

// Amounts of money carry the symbol of the currency as soon as it is typed.
document.addEventListener("input", ({ target }) => {
  if (target.name !== "currency" || !/^[a-z]{3}$/i.test(target.value)) return;
  const [symbol] = new Intl.NumberFormat("en", { style: "currency", currency: target.value }).formatToParts(1);
  for (const prefix of target.form.querySelectorAll(".with-unit > span:first-child")) prefix.textContent = symbol.value;
});
