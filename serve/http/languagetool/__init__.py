"""LanguageTool's API, which editor plug-ins speak."""
