"""Knowledge that people can read, check and edit."""
