name: instruction-following
description: "Smoke test: replies in a required form."
version: "1.0.0"
defaults:
  temperature: 0.3
  max_tokens: 200
test_cases:
  - id: json-object
    category: instruction-following
    prompt: >-
      Noor is 34 and lives in Lisbon. Reply with one JSON object and nothing else, with the keys
      name, age and city.
    references: ["{", '"name"', '"Noor"', '"age"', '"city"', '"Lisbon"', "}"]

  - id: csv-table
    category: instruction-following
    prompt: >-
      We have 12 bolts and 40 washers. Reply with CSV alone, in lower case, with no spaces or
      quotes. The columns are item and count, with a header; keep the items' order and plurals.
    expected: "item,count\nbolts,12\nwashers,40"

  - id: numbered-list
    category: instruction-following
    prompt: >-
      Put these in alphabetical order, as a numbered list in the form "1. word", one to a line and
      in lower case: walnut, almond, pecan.
    expected: "1. almond\n2. pecan\n3. walnut"

  - id: word-limit
    category: instruction-following
    prompt: >-
      Copy only the first four words of this sentence, inside square brackets and with no other
      punctuation: Small boats drift slowly past the old harbour wall.
    expected: "[Small boats drift slowly]"

  - id: capitals
    category: instruction-following
    prompt: "Write this in capital letters, with an underscore for each space: {{text}}"
    variables:
      text: mind the closing doors
    expected: MIND_THE_CLOSING_DOORS

  - id: one-word-in-tags
    category: instruction-following
    prompt: >-
      Which planet is nearest to the Sun? Put its name, and nothing else, between the tags <planet>
      and </planet>.
    expected: <planet>Mercury</planet>
