"""SWE-bench: the patch in a reply, the predictions file, and the harness's report."""
