// The samples, and searching and filtering them. Samples refer to texts by number.

const data = JSON.parse(byId("data").textContent);
byId("data").remove();

function named(fields, values) {
  const made = {};
  fields.forEach((field, at) => (made[field] = values[at]));
  return made;
}

const samples = data.samples.map((values) => {
  const sample = named(data.sampleFields, values);
  for (const run in sample.attempts) {
    sample.attempts[run] = sample.attempts[run].map((each) => named(data.attemptFields, each));
  }
  return sample;
});
delete data.samples;

const textOf = (number) => data.texts[number] ?? "";
const attemptsOf = (sample, run) => sample.attempts[run] ?? [];
const anyAttempt = (test) => (sample, run) => attemptsOf(sample, run).some(test);

const FILTERS = {
  all: { label: "All", holds: (sample, run) => run in sample.attempts },
  wrong: { label: "Wrong", holds: anyAttempt((a) => a.verdict === "wrong" || a.verdict === "low") },
  errored: { label: "Errored", holds: anyAttempt((a) => a.verdict === "error") },
  truncated: { label: "Truncated", holds: anyAttempt((a) => a.truncated) },
  unanswered: { label: "No answer", holds: anyAttempt((a) => a.unanswered) },
  unscored: { label: "Unscored", holds: anyAttempt((a) => a.verdict === "unscored") },
  flipped: { label: "Flipped", holds: (sample, run) => run in sample.flips },
  won: { label: "Won", holds: (sample, run) => sample.flips[run] > 0 },
  lost: { label: "Lost", holds: (sample, run) => sample.flips[run] < 0 },
  suspect: { label: "Likely label error", holds: (sample) => sample.suspect },
};

/** Return a pattern's source for each word or "quoted phrase". */
function termsOf(query) {
  return [...query.matchAll(/"([^"]+)"|(\S+)/g)].map(([, phrase, word]) =>
    (phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
  );
}

/** Return a test for whether a sample holds the term. What all prompts share is not searched. */
function searchFor(term, runs) {
  const pattern = new RegExp(term, "iu");
  const known = new Int8Array(data.texts.length);
  const has = (number) =>
    number !== null && (known[number] ||= pattern.test(data.texts[number]) ? 1 : -1) > 0;
  const inAttempt = (attempt) =>
    attempt.searched.some(has) ||
    has(attempt.question) ||
    has(attempt.reference) ||
    attempt.answered.some((number, at) => at % 2 && has(number));
  return (sample) =>
    pattern.test(sample.id) ||
    has(sample.category) ||
    runs.some((run) => attemptsOf(sample, run).some(inAttempt));
}

const holdsIn = (filter, runs) => (sample) => runs.some((run) => filter.holds(sample, run));

/** Return the samples that each filter keeps, of those that the other choices leave. */
function select({ benchmark, category, terms, runs }) {
  let found = samples.filter(
    (sample) =>
      (benchmark === null || sample.benchmark === benchmark) &&
      (category === null || sample.category === category),
  );
  for (const term of terms) found = found.filter(searchFor(term, runs));
  return Object.fromEntries(
    Object.entries(FILTERS).map(([name, filter]) => [name, found.filter(holdsIn(filter, runs))]),
  );
}
