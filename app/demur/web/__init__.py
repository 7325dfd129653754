"""What the JSON API and the pages share: middleware, dependencies and request parsing."""
