name: summarization-tasks
description: "Smoke test: summaries that keep the main facts."
version: "1.0.0"
defaults:
  temperature: 0.5
  max_tokens: 300
# The texts are invented. The references are names and figures that any good summary keeps.
test_cases:
  - id: news-article
    category: summarization
    prompt: "Summarise this article in two sentences, keeping its main figures.\n\n{{text}}"
    variables:
      text: >-
        The footbridge at Harnley will close for 14 weeks from March, the town council said on
        Monday. Inspectors found rust in the cables last autumn, and a weight limit has been in
        force since. Some 900 people cross the bridge each day, many of them pupils. A free ferry
        will run every quarter of an hour while the work goes on. Shopkeepers on the east bank,
        who had asked for the work to wait until after the summer, said they were disappointed.
    references: ["Harnley", "14", "ferry", "cable"]

  - id: meeting-bullets
    category: summarization
    prompt: >-
      Summarise these notes as three bullet points, each opening with "- " and naming who will do
      what. Notes: {{text}}
    variables:
      text: >-
        We spent a while on the coffee machine and decided nothing. The release is still held up by
        the login bug, which Priya will fix by Thursday. Customers keep asking how to export their
        data, so Tomas offered to write a guide. Someone wondered about a new logo. Lastly, the
        hosting contract ends soon, and Wen is to collect three quotes.
    references: ["- ", "Priya", "Tomas", "Wen", "login", "guide", "quotes"]

  - id: outage-tldr
    category: summarization
    prompt: 'Give the cause and the length of this outage in one line that opens with "TL;DR:". {{text}}'
    variables:
      text: >-
        On Tuesday morning customers could not pay for their orders. The team first suspected the
        previous night's release and rolled it back, to no effect. They then found that the
        certificate of the payment service had expired, because the reminder went to a closed
        mailbox. Payments were down for 47 minutes in all. No data was lost.
    references: ["TL;DR:", "certificate", "47"]

  - id: study-in-a-sentence
    category: summarization
    prompt: "State this study's main result in one sentence, with its figure.\n\n{{text}}"
    variables:
      text: >-
        Over three summers we compared 60 allotments that spread straw on their beds with 60 that
        left the soil bare. Plots were matched for size, slope and crop, and their keepers read a
        meter every week. The plots with straw used 28% less water. Their harvests were no smaller,
        though slugs were reported somewhat more often.
    references: ["straw", "28", "water"]
