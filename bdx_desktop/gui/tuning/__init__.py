"""The fine-tuning wizard and the Models page."""
