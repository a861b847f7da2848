"""Generates, emulates and measures Hecate's firmware."""
