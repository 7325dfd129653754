"""The lint for system prompts whose framing of the stakes invites refusals."""

from demur.stakes.lint import Lint, LintFinding, PromptToLint, Risk, lint, read_framing
