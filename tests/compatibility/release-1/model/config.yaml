# This model's settings, for `bench evaluate`. Flags win over them.
id: acme/model

# How replies are scored: classify, qa, tool_calling and so on, or auto to infer it for each file.
# After changing it, run `bench remap`.
task_type: classify

# The backend, a colon, and the model's name there: openai:, ollama:, anthropic:, hf: or python:.
model: openai:fake
# The server, if it is not the backend's own.
base_url:
# The name of the environment variable that holds the key, never the key itself.
# Left blank, it is the backend's own, such as OPENAI_API_KEY.
api_key_env:

# Run settings. Those of `bench run` all work here, with _ in place of -.
# temperature: 0
# max_tokens: 512
# concurrency: 8
# timeout: 120
# min_score: 0.8
