// A page of the list of samples.

const EXCERPT = 200;

function excerpt(number, pattern) {
  return element("bdi", "text", ...highlighted(textOf(number).slice(0, EXCERPT), pattern));
}

function answerCell(sample, run, pattern) {
  const attempts = attemptsOf(sample, run);
  if (!attempts.length) return element("td", "answer quiet", "–");
  const tags = verdictTags(sample, run, attempts);
  return element("td", "answer", tags, excerpt(attempts[0].answer, pattern));
}

function rowOf(sample, runs, pattern) {
  const firsts = runs.flatMap((run) => attemptsOf(sample, run).slice(0, 1));
  const withText = firsts.findLast((attempt) => attempt.asked.length) ?? {};
  const opener = button("link", null, element("bdi", "", ...highlighted(sample.id, pattern)));
  opener.title = `${data.benchmarks[sample.benchmark].name} · ${sample.id}`;
  return element(
    "tr",
    "",
    element("td", "id", opener),
    element("td", "", excerpt(withText.question, pattern)),
    element("td", "reference", excerpt(withText.reference, pattern)),
    ...runs.map((run) => answerCell(sample, run, pattern)),
  );
}

function showList(page, runs, pattern) {
  const headings = [
    element("th", "id", "Sample"),
    element("th", "", "Input"),
    element("th", "reference", "Reference"),
    ...runs.map((run) => element("th", "answer", runName(run))),
  ];
  byId("list").tHead.replaceChildren(element("tr", "", ...headings));
  byId("list").tBodies[0].replaceChildren(...page.map((sample) => rowOf(sample, runs, pattern)));
}
