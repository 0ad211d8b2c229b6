"""A result as a document, and the renderers that draw one."""
