"""What the JSON API and the pages share: guards, dependencies and request bodies."""
