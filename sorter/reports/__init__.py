"""Self-contained HTML reports: `page` builds one, `plots` draws for it."""
