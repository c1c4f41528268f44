"""Bundled operators."""
