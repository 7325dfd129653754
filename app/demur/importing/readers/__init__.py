"""One reader for each format of file that holds runs."""
