"""The papers' recipes, kept for comparison."""
