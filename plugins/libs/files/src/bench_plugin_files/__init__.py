"""What the file formats share: text, limits, JSON, cells and tables."""
