"""From an event to a plan: what to search, and which posts to change. No tested code runs here."""
