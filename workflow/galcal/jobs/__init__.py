"""What the rules run: a module for each stage, each reading only its round's manifest."""
