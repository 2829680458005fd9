"""What a name must rest on, one rule to a file. Every mode goes through them."""
