"""The core's own components, announced as anyone else's are."""
