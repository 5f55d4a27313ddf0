"""What can be done with a plant. Listing one loads neither torch nor the readers."""
