"""Running the always-on checks, and reading and reviewing what they find."""
