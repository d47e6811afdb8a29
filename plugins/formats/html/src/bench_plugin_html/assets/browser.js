// The sample browser's state, its controls and its keys.

const PAGE_SIZE = 25;
const ALWAYS_OFFERED = ["all", "wrong", "errored", "truncated"];
const STEPS = { ArrowLeft: -1, k: -1, ArrowRight: 1, j: 1 };

const view = { filter: "all", found: [], runs: [], pattern: null, page: 0, opened: 0 };
const rows = byId("list").tBodies[0];
const everyRun = data.runs.map((_, run) => run);
const chosen = (id) => (byId(id).value === "" ? null : Number(byId(id).value));
const focusRow = (at) => rows.rows[at]?.querySelector("button").focus();

const filterButtons = Object.entries(FILTERS)
  .filter(([name, filter]) => ALWAYS_OFFERED.includes(name) || samples.some(holdsIn(filter, everyRun)))
  .map(([name, { label }]) => {
    const choose = () => {
      view.filter = name;
      refresh();
    };
    return [name, button("", choose, `${label} `, element("span"))];
  });

/** Offer the categories of the chosen benchmark, and the runs that are side by side. */
function offerChoices() {
  const benchmark = chosen("benchmark");
  const mine = samples.filter((sample) => benchmark === null || sample.benchmark === benchmark);
  const categories = [...new Set(mine.map((sample) => sample.category))]
    .filter((number) => number !== null)
    .map((number) => [number, textOf(number)])
    .sort((a, b) => a[1].localeCompare(b[1]));
  setOptions(byId("category"), [["", "All categories"], ...categories], {
    needed: categories.length > 0,
  });
  view.runs = [...new Set([chosen("left"), chosen("right")])];
  const scopes = view.runs.map((run) => [run, `in ${data.runs[run]}`]);
  setOptions(byId("scope"), [["", "in either run"], ...scopes], { needed: scopes.length > 1 });
}

function refresh() {
  const terms = termsOf(byId("search").value);
  const kept = select({
    benchmark: chosen("benchmark"),
    category: chosen("category"),
    terms,
    runs: chosen("scope") === null ? view.runs : [chosen("scope")],
  });
  for (const [name, made] of filterButtons) {
    made.setAttribute("aria-pressed", name === view.filter);
    made.lastChild.textContent = counted(kept[name].length);
  }
  view.found = kept[view.filter];
  view.pattern = terms.length ? new RegExp(terms.join("|"), "giu") : null;
  turnTo(0);
}

function turnTo(page) {
  const total = view.found.length;
  const [start, end] = [page * PAGE_SIZE, Math.min(total, (page + 1) * PAGE_SIZE)];
  view.page = page;
  showList(view.found.slice(start, end), view.runs, view.pattern);
  byId("status").textContent = total
    ? `${counted(start + 1)}–${counted(end)} of ${counted(total)}`
    : "No sample matches.";
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = end === total;
}

function openSample(at) {
  if (!view.found[at]) return;
  view.opened = at;
  byId("detail-place").textContent = `${counted(at + 1)} of ${counted(view.found.length)}`;
  showDetail(view.found[at], view.runs, view.pattern);
}

/** Follow a link from the figures above to the samples behind them. */
function follow({ benchmark, category, run, filter = "all", id }) {
  byId("search").value = "";
  byId("benchmark").value = benchmark;
  if (run !== undefined) [byId("left").value, byId("right").value] = [0, run];
  offerChoices();
  byId("scope").value = "";
  byId("category").value = "";
  view.filter = filter;
  const number = data.texts.indexOf(category);
  if ([...byId("category").options].some((option) => option.value === String(number))) {
    byId("category").value = number;
  }
  refresh();
  byId("samples").scrollIntoView();
  byId("filters").querySelector("[aria-pressed=true]")?.focus({ preventScroll: true });
  if (id !== undefined) openSample(view.found.findIndex((sample) => sample.id === id));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey && event.key !== "/") return;
  const row = event.target.closest("#list tbody tr");
  const down = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1 }[event.key];
  if (byId("detail").open) {
    if (!STEPS[event.key]) return;
    openSample(view.opened + STEPS[event.key]);
  } else if (row && down) {
    moveTo(view.page * PAGE_SIZE + row.sectionRowIndex + down);
  } else if (event.target === byId("search") && event.key === "ArrowDown") {
    focusRow(0);
  } else if (event.key === "/" && !event.target.matches("input, select")) {
    byId("search").focus();
  } else {
    return;
  }
  event.preventDefault();
}

function moveTo(at) {
  if (!view.found[at]) return;
  const page = Math.floor(at / PAGE_SIZE);
  if (page !== view.page) turnTo(page);
  focusRow(at % PAGE_SIZE);
}

function listen() {
  const on = (id, type, listener) => byId(id).addEventListener(type, listener);
  on("search", "input", refresh);
  for (const id of ["benchmark", "category", "left", "right", "scope"]) {
    on(id, "change", () => {
      offerChoices();
      refresh();
    });
  }
  on("previous-page", "click", () => turnTo(view.page - 1));
  on("next-page", "click", () => turnTo(view.page + 1));
  on("previous-sample", "click", () => openSample(view.opened - 1));
  on("next-sample", "click", () => openSample(view.opened + 1));
  on("close", "click", () => byId("detail").close());
  on("detail", "click", (event) => event.target === byId("detail") && byId("detail").close());
  on("detail", "close", () => moveTo(view.opened));
  rows.addEventListener("click", (event) => {
    openSample(view.page * PAGE_SIZE + event.target.closest("tr").sectionRowIndex);
  });
  for (const link of document.querySelectorAll("[data-samples]")) {
    link.addEventListener("click", () => follow(JSON.parse(link.dataset.samples)));
  }
  document.addEventListener("keydown", onKey);
}

{
  const benchmarks = data.benchmarks.map(({ name }, at) => [at, name]);
  setOptions(byId("benchmark"), [["", "All benchmarks"], ...benchmarks], {
    needed: benchmarks.length > 1,
  });
  for (const side of ["left", "right"]) {
    const options = data.runs.map((label, run) => [run, `On the ${side}: ${label}`]);
    setOptions(byId(side), options, { needed: options.length > 2 });
  }
  byId("right").value = Math.min(1, data.runs.length - 1);
  byId("filters").append(...filterButtons.map(([, made]) => made));
  offerChoices();
  refresh();
  listen();
  byId("browser").hidden = false;
}
