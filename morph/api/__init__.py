"""What `import morph` gives: learning a model, using it, and keeping it."""
