// One sample in full, with two runs side by side.

const FOLDED_FROM = 3;

function partsOf(numbers, pattern) {
  const parts = [];
  for (let at = 0; at < numbers.length; at += 2) {
    const text = element("pre", "", ...highlighted(textOf(numbers[at + 1]), pattern));
    parts.push(element("div", "part", element("h4", "", textOf(numbers[at])), text));
  }
  return parts;
}

/** Few-shot examples would bury the question, so all but the end of a long prompt is folded. */
function promptOf(numbers, pattern) {
  const parts = partsOf(numbers, pattern);
  const earlier = parts.findLastIndex((part) => part.firstChild.textContent.startsWith("Prompt"));
  if (earlier < FOLDED_FROM) return parts;
  const summary = element("summary", "", `${earlier} earlier messages of the prompt`);
  return [element("details", "part", summary, ...parts.slice(0, earlier)), ...parts.slice(earlier)];
}

function attemptOf(sample, run, attempt, pattern) {
  const { estimated } = data.benchmarks[sample.benchmark];
  const attempts = attemptsOf(sample, run);
  const [sent, received] = (attempt.tokens ?? []).map(counted);
  const facts = [
    attempts.length > 1 && `attempt ${attempts.indexOf(attempt) + 1}`,
    attempt.unanswered && "no answer found",
    attempt.latency,
    sent && `${sent} tokens in, ${received} out${estimated.includes(run) ? " (estimated)" : ""}`,
  ];
  const line = element("span", "quiet", facts.filter(Boolean).join(" · "));
  const heading = element("p", "", verdictTags(sample, run, [attempt]), line);
  return element("div", "attempt", heading, ...partsOf(attempt.answered, pattern));
}

function columnOf(sample, run, pattern, { withPrompt }) {
  const attempts = attemptsOf(sample, run);
  const column = element("div", `column ${tintOf(run)}`);
  column.append(element("h3", "", runName(run), " ", flipTag(sample, run)));
  const absence = whyNoText(sample, attempts);
  if (withPrompt && attempts.length) column.append(...promptOf(attempts[0].asked, pattern));
  column.append(...attempts.map((attempt) => attemptOf(sample, run, attempt, pattern)));
  if (absence) column.append(element("p", "quiet", absence));
  return column;
}

function whyNoText(sample, attempts) {
  if (!attempts.length) return "This run has no result for this sample.";
  if (data.benchmarks[sample.benchmark].confidential) {
    return "Its authors ask that this benchmark's text is not republished.";
  }
  const bare = !attempts[0].asked.length && !attempts[0].answered.length;
  return bare ? "This run was exported without its text." : "";
}

function showDetail(sample, runs, pattern) {
  const prompts = runs.map((run) => attemptsOf(sample, run)[0]?.asked).filter((p) => p?.length);
  const shared = new Set(prompts.map(String)).size === 1 && prompts.length === runs.length;
  const about = [data.benchmarks[sample.benchmark].name, textOf(sample.category)].filter(Boolean);
  byId("detail-title").replaceChildren(
    element("bdi", "", sample.id),
    element("span", "quiet", about.join(" · ")),
  );
  const columns = runs.map((run) => columnOf(sample, run, pattern, { withPrompt: !shared }));
  byId("detail-body").replaceChildren(
    ...(shared ? promptOf(prompts[0], pattern) : []),
    element("div", "columns", ...columns),
  );
  if (!byId("detail").open) byId("detail").showModal();
  byId("detail-body").scrollTop = 0;
}
