"""Platform exports: a module per platform turns records into items, and `build` turns items into a corpus."""
