"""From a source to checked samples."""
