# Written by `bench init`. Edit it freely: `bench remap` updates only what you left alone.
# Delete a value to have it generated again.

# The column that holds each field.
field_map:
  input: input
  expected_output: expected_output

# For structured input: auto, text, chat, json, key_value or a template.
input_serializer: auto

# Sent ahead of each sample. "" sends none; auto, each row's default.
system_prompt: |
  An edit of the user's.
  Which one of these labels fits the user's text: "double_charge", "late_delivery"? Output only the label.

# Settings of single files, in place of those above.
per_file:
  reports.jsonl:
    task_type: sql
    field_map:
      input: prompt
      expected_output: sql
    system_prompt: |
      Answer with one SQL statement (sqlite dialect) and nothing else. Select only the columns that are asked for.

# Hashes that tell generated values from your edits. Leave them as they are.
generated:
  shared: classify 479a0b14 49b935c8 5ecf83a3 8e666b4e bd02a8c5 e6e3852e
  reports.jsonl: sql 1a473fb1 2ef968db 6e426ac8 8e71f7d3 b2d17cbc ea60ac19
  tickets.jsonl: classify e6e3852e e94eb36c
