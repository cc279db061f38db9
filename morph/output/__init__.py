"""What a model's results look like: tables, running text, a sheet to correct, and a page to read."""
