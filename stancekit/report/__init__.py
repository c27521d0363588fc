"""One offline HTML page for each kind of result. No page holds an id or a text of any user."""
