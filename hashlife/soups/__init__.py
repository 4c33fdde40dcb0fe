"""Run random soups to ash by the million. `docs/soups.md` says what is proved, and how."""
