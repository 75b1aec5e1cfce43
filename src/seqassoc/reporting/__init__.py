"""One HTML page of a scan's results."""
